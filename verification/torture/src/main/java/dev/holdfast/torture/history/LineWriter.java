package dev.holdfast.torture.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collection;

/**
 * Writes lines of a {@link Journal}, for one thread at a time, and never fails for lack of memory. Numbers and constants
 * need none, so they are on time even while the heap is full. Text waits until there is memory for it.
 */
public final class LineWriter {
    /** Room for the fields of any event, texts apart. */
    private static final int ROOM = 256;
    /** The longest number, for which the start of the buffer is kept free. */
    private static final int DIGITS = 20;

    private final OutputStream out;
    private byte[] bytes = new byte[2 * ROOM];
    private int length;
    private long time;

    LineWriter(OutputStream out) {
        this.out = out;
    }

    /** Begins a line. */
    public LineWriter start(long time, Event event) {
        this.time = time;
        length = DIGITS;
        return constant(event);
    }

    /** Gives the line the present time, after any wait of its texts. */
    public LineWriter timedNow() {
        time = System.nanoTime();
        return this;
    }

    /** Adds a field. */
    public LineWriter number(long value) {
        bytes[length++] = '\t';
        int from = format(value);
        System.arraycopy(bytes, from, bytes, length, DIGITS - from);
        length += DIGITS - from;
        return this;
    }

    /** Adds a field. */
    public LineWriter constant(Enum<?> value) {
        bytes[length++] = '\t';
        for (int i = 0; i < value.name().length(); i++) {
            bytes[length++] = (byte) value.name().charAt(i);
        }
        return this;
    }

    /** Adds a field. A collection is joined with commas. */
    public LineWriter text(Object value) {
        while (true) {
            try {
                String text = value instanceof Collection<?> items
                        ? items.stream().map(String::valueOf).collect(joining(","))
                        : value.toString();
                byte[] field = text.replace('\t', ' ')
                        .replace('\n', ' ')
                        .replace('\r', ' ')
                        .getBytes(UTF_8);
                if (length + field.length + ROOM > bytes.length) {
                    bytes = Arrays.copyOf(bytes, length + field.length + ROOM);
                }
                System.arraycopy(field, 0, bytes, length + 1, field.length);
                bytes[length] = '\t';
                length += 1 + field.length;
                return this;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }

    /** Ends the line, and writes it in one piece. */
    public void write() {
        bytes[length++] = '\n';
        int from = format(time);
        try {
            out.write(bytes, from, length - from);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Puts a number at the start of the buffer, and returns where it begins. */
    private int format(long value) {
        int at = DIGITS;
        for (long rest = value; rest != 0 || at == DIGITS; rest /= 10) {
            bytes[--at] = (byte) ('0' + Math.abs(rest % 10));
        }
        if (value < 0) {
            bytes[--at] = '-';
        }
        return at;
    }
}
