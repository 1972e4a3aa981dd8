package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.cli.run.LinuxProcesses;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the process was started with. The JVM decodes it by the locale, which under cron is ASCII and turns all other
 * text into U+FFFD. Linux still has the bytes.
 *
 * @param words the arguments as text
 * @param bytes the same arguments exactly as they were given
 * @param uri the value of {@code HOLDFAST_URI}, or empty
 */
record Invocation(List<String> words, List<byte[]> bytes, String uri) {
    static final String URI_VARIABLE = "HOLDFAST_URI";

    static Invocation of(List<String> words, String uri) {
        return new Invocation(
                words, words.stream().map(word -> word.getBytes(UTF_8)).toList(), uri);
    }

    static Invocation ofThisProcess(String[] arguments) {
        List<String> decoded = List.of(arguments);
        List<String> line = LinuxProcesses.entries("self", "cmdline");
        List<String> raw = line.subList(Math.max(0, line.size() - arguments.length), line.size());
        if (!decoded.stream()
                .map(Invocation::start)
                .toList()
                .equals(raw.stream().map(Invocation::start).toList())) {
            return of(decoded, uriOfThisProcess());
        }
        return new Invocation(
                IntStream.range(0, arguments.length)
                        .mapToObj(i -> repair(arguments[i], raw.get(i)))
                        .toList(),
                raw.stream().map(word -> word.getBytes(ISO_8859_1)).toList(),
                uriOfThisProcess());
    }

    private static String uriOfThisProcess() {
        String decoded = System.getenv().getOrDefault(URI_VARIABLE, "");
        return LinuxProcesses.entries("self", "environ").stream()
                .filter(entry -> entry.startsWith(URI_VARIABLE + "="))
                .findFirst()
                .map(entry -> repair(decoded, entry.substring(URI_VARIABLE.length() + 1)))
                .orElse(decoded);
    }

    /** Returns the ASCII that a word starts with, which is the same however it is decoded. */
    private static String start(String word) {
        return word.substring(0, (int) word.chars().takeWhile(c -> c < 128).count());
    }

    private static String repair(String decoded, String raw) {
        return decoded.indexOf('\ufffd') < 0 ? decoded : new String(raw.getBytes(ISO_8859_1), UTF_8);
    }
}
