package dev.holdfast.testkit.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/** A fixture of a stored format: lines of words, which are bare or in double quotes with {@code \n} for a new line. */
public final class FrozenFile {
    private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|(\\S+)");

    private FrozenFile() {}

    /** Reads a resource, without its comments, and fails if it no longer has the CRC-32 that it was released with. */
    public static List<List<String>> read(Class<?> neighbour, String name, long checksum) {
        byte[] bytes;
        try (InputStream in = requireNonNull(neighbour.getResourceAsStream(name), name)) {
            bytes = in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        CRC32 actual = new CRC32();
        actual.update(bytes);
        assertThat(actual.getValue())
                .as("%s is what released clients have stored. Restore it, and put new forms in a new file", name)
                .isEqualTo(checksum);
        return new String(bytes, UTF_8)
                .lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(FrozenFile::words)
                .toList();
    }

    private static List<String> words(String line) {
        return WORD.matcher(line)
                .results()
                .map(word ->
                        word.group(1) == null ? word.group(2) : word.group(1).translateEscapes())
                .toList();
    }
}
