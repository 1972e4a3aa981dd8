package dev.holdfast.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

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

    /** Java encodes arguments by the locale, so bytes beyond ASCII are spelled out for a shell that then execs. */
    ProcessBuilder builder() {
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

    private static String spell(String word) {
        return NOT_ASCII.matcher("'" + word.replace("'", "'\\''") + "'").replaceAll(run -> {
            String octal = run.group()
                    .chars()
                    .mapToObj(c -> "\\" + Integer.toOctalString(c))
                    .collect(Collectors.joining());
            return Matcher.quoteReplacement("'\"$(printf '" + octal + "')\"'");
        });
    }
}
