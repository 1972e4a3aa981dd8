package dev.holdfast.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The command to run.
 *
 * @param words the executable and its arguments, as bytes
 * @param secrets the environment variables that it must not inherit
 */
public record Program(List<byte[]> words, Set<String> secrets) {
    private static final Pattern NOT_ASCII = Pattern.compile("[^\\p{ASCII}]+");
    private static final int LONGEST_FILE_NAME = 255;

    /** Returns the last part of the executable's path. */
    public String fileName() {
        String name = executable().substring(executable().lastIndexOf('/') + 1);
        return name.substring(0, Math.min(name.length(), LONGEST_FILE_NAME));
    }

    String executable() {
        return new String(words.get(0), UTF_8);
    }

    /** Starts it, with these further variables, in the launcher's shell if there is one. */
    ChildProcess start(Map<String, String> variables) throws IOException {
        checkExecutable();
        if (WaitingShell.OF_LAUNCHER.isPresent()) {
            return WaitingShell.OF_LAUNCHER.get().become(this, variables);
        }
        ProcessBuilder builder = builder();
        builder.environment().putAll(variables);
        Process process = builder.start();
        return new ChildProcess(process.toHandle(), process.onExit().thenApply(Process::exitValue));
    }

    /** Finds the usual faults before a shell reports them in words of its own. Java can only judge ASCII paths. */
    void checkExecutable() throws IOException {
        String name = executable();
        String path = name.contains("/") ? "" : System.getenv().getOrDefault("PATH", "/bin:/usr/bin");
        List<File> places = Stream.of(path.split(":", -1))
                .map(folder -> folder.isEmpty() ? new File(name) : new File(folder, name))
                .toList();
        if (NOT_ASCII.matcher(path + name).find()
                || places.stream().anyMatch(file -> file.isFile() && file.canExecute())) {
            return;
        }
        throw !name.isEmpty() && places.stream().anyMatch(File::exists)
                ? new IOException("Permission denied")
                : new NoSuchFileException(name);
    }

    /** Java encodes arguments by the locale, so bytes beyond ASCII are spelled out for a shell that then execs. */
    private ProcessBuilder builder() {
        List<String> raw =
                words.stream().map(word -> new String(word, ISO_8859_1)).toList();
        if (raw.stream().noneMatch(word -> NOT_ASCII.matcher(word).find())) {
            return withoutSecrets(raw).inheritIO();
        }
        List<String> shell = new ArrayList<>(List.of("/bin/sh", "-c", "eval \"exec $*\"", "holdfast"));
        raw.forEach(word -> shell.add(spell(word)));
        return withoutSecrets(shell).inheritIO();
    }

    ProcessBuilder withoutSecrets(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        secrets.forEach(builder.environment()::remove);
        return builder;
    }

    /** Makes any text one word of a shell script. */
    static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    private static String spell(String word) {
        return NOT_ASCII.matcher(quote(word)).replaceAll(run -> {
            String octal = run.group()
                    .chars()
                    .mapToObj(c -> "\\" + Integer.toOctalString(c))
                    .collect(Collectors.joining());
            return Matcher.quoteReplacement("'\"$(printf '" + octal + "')\"'");
        });
    }
}
