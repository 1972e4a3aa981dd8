package dev.holdfast.release;

import java.io.File;
import java.nio.file.Path;
import java.util.List;

/** The last step of {@code ./dev compat}. Takes three class paths: the release, this build, and their libraries. */
public final class Compat {
    private static final int BROKEN = 1;
    private static final int BAD_INPUT = 65;

    private Compat() {}

    /** Prints the breaks, and exits with 1 if there is one. */
    public static void main(String[] arguments) {
        Comparison comparison = Comparison.of(jars(arguments[0]), jars(arguments[1]), entries(arguments[2]));
        if (comparison.types() == 0) {
            System.err.println("compat: those jars have none of Holdfast's API. Give the jars of a release.");
            System.exit(BAD_INPUT);
        }
        if (!comparison.breaks().isEmpty()) {
            System.out.println("This build breaks code that was written for that release:");
            comparison.breaks().forEach(line -> System.out.println("  " + line));
            System.exit(BROKEN);
        }
        System.out.println("This build is compatible with all " + comparison.types() + " API types of that release.");
    }

    private static List<Path> jars(String classPath) {
        return entries(classPath).stream().map(Path::of).toList();
    }

    private static List<String> entries(String classPath) {
        return List.of(classPath.split(File.pathSeparator, -1));
    }
}
