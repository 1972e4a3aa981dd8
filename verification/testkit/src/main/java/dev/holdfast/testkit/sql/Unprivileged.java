package dev.holdfast.testkit.sql;

import dev.holdfast.testkit.process.Processes;
import dev.holdfast.testkit.process.ScratchDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** PostgreSQL and PgBouncer refuse to run as root, so root runs them as {@code nobody}. Other users run them as they are. */
final class Unprivileged {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");
    private static final String NOBODY = "65534";
    private static final Map<Path, Path> COPIES = new ConcurrentHashMap<>();

    private Unprivileged() {}

    /** Returns the command that runs a program of an installation, which has its programs in a folder such as bin. */
    static List<String> command(Path program, String... arguments) {
        Stream<String> start = ROOT
                ? Stream.of(
                        "setpriv",
                        "--reuid=" + NOBODY,
                        "--regid=" + NOBODY,
                        "--clear-groups",
                        withinReach(program).toString())
                : Stream.of(program.toString());
        return Stream.concat(start, Stream.of(arguments)).toList();
    }

    /** Lets such a program write to a directory. */
    static void handOver(Path directory) {
        if (ROOT) {
            Processes.run(List.of("chown", "-R", NOBODY + ":" + NOBODY, directory.toString()));
        }
    }

    /** A checkout in root's home is closed to other users, so an installation in there is copied out. */
    private static Path withinReach(Path program) {
        if (Stream.iterate(program, Objects::nonNull, Path::getParent).allMatch(Unprivileged::isOpenToOthers)) {
            return program;
        }
        Path home = program.resolve("../..").normalize();
        return COPIES.computeIfAbsent(home, Unprivileged::copy).resolve(home.relativize(program));
    }

    private static Path copy(Path home) {
        Path copy = new ScratchDirectory().path();
        Processes.run(List.of("cp", "-R", home + "/.", copy.toString()));
        handOver(copy);
        return copy;
    }

    private static boolean isOpenToOthers(Path path) {
        try {
            return Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_EXECUTE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
