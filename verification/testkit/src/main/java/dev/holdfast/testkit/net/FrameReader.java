package dev.holdfast.testkit.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits a stream into RESP2 or RESP3 frames. Any other protocol, such as TLS, comes in chunks with no value. */
public final class FrameReader {
    private static final String TYPES = "+-:$*_#,(!=%~>";

    private final InputStream in;
    private final ByteArrayOutputStream raw = new ByteArrayOutputStream();
    private boolean opaque;

    public FrameReader(InputStream in) {
        this(in, false);
    }

    FrameReader(InputStream in, boolean opaque) {
        this.in = new BufferedInputStream(in);
        this.opaque = opaque;
    }

    /** Blocks for the next frame, and throws {@link EOFException} at the end of the stream. */
    public Frame read() throws IOException {
        raw.reset();
        int type = readByte();
        opaque |= TYPES.indexOf(type) < 0;
        if (opaque) {
            readBytes(in.available());
            return new Frame(raw.toByteArray(), null);
        }
        Object value = readValue(type);
        return new Frame(raw.toByteArray(), value);
    }

    private @Nullable Object readValue(int type) throws IOException {
        String line = readLine();
        try {
            return switch (type) {
                case ':' -> Long.valueOf(line);
                case '_' -> null;
                case '$', '!', '=' -> readString(Integer.parseInt(line));
                case '*', '~', '>' -> readList(Integer.parseInt(line));
                case '%' -> readList(2 * Integer.parseInt(line));
                default -> line;
            };
        } catch (NumberFormatException e) {
            throw new IOException("Not RESP: " + (char) type + line, e);
        }
    }

    private @Nullable String readString(int length) throws IOException {
        return length < 0 ? null : new String(readBytes(length + 2), 0, length, UTF_8);
    }

    private @Nullable List<@Nullable Object> readList(int size) throws IOException {
        if (size < 0) {
            return null;
        }
        List<@Nullable Object> list = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            list.add(readValue(readByte()));
        }
        return list;
    }

    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int b = readByte(); b != '\r'; b = readByte()) {
            line.write(b);
        }
        readByte();
        return line.toString(UTF_8);
    }

    private int readByte() throws IOException {
        int b = in.read();
        if (b < 0) {
            throw new EOFException();
        }
        raw.write(b);
        return b;
    }

    private byte[] readBytes(int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        if (bytes.length < count) {
            throw new EOFException();
        }
        raw.writeBytes(bytes);
        return bytes;
    }
}
