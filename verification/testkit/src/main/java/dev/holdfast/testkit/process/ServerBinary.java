package dev.holdfast.testkit.process;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a server's executable, in the same order as its script {@code scripts/find-<folder>}.
 *
 * @param folder where that script unpacks it, in the checkout's {@code .tools}
 * @param setting the environment variable that overrides the search
 * @param programs the names of the executable, best first
 * @param places folders to look in after {@code PATH}
 */
public record ServerBinary(String folder, String setting, List<String> programs, List<Path> places) {

    /** Returns the executable, or fails with what to do. */
    public Path find() {
        return find(System.getenv(), Path.of("").toAbsolutePath());
    }

    /** Like {@link #find()}, for a process with this environment and working directory. */
    public Path find(Map<String, String> environment, Path workingDirectory) {
        List<Path> path = Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory).toAbsolutePath())
                .toList();
        String names = String.join(" or ", programs);
        String chosen = environment.getOrDefault(setting, "");
        if (!chosen.isEmpty()) {
            return firstIn(chosen.contains("/") ? List.of(workingDirectory) : path, List.of(chosen))
                    .orElseThrow(() -> new IllegalStateException(setting + " is '" + chosen
                            + "', which is not an executable. Set it to the path of a " + names + ", or unset it."));
        }
        List<Path> unpacked = Stream.iterate(workingDirectory, Objects::nonNull, Path::getParent)
                .map(directory -> directory.resolve(".tools/" + folder + "/bin"))
                .toList();
        return firstIn(path, programs)
                .or(() -> firstIn(places, programs))
                .or(() -> firstIn(unpacked, programs))
                .orElseThrow(() -> new IllegalStateException("No " + names + " found. Run scripts/find-" + folder
                        + " once, which puts one into .tools/ (./dev test does so too); or put one on PATH; or set "
                        + setting + " to the path of one."));
    }

    private static Optional<Path> firstIn(List<Path> directories, List<String> names) {
        return names.stream()
                .flatMap(name -> directories.stream().map(directory -> directory.resolve(name)))
                .filter(Files::isRegularFile)
                .filter(Files::isExecutable)
                .findFirst();
    }
}
