package dev.holdfast.torture.client;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Atomic numbers in a file that several processes map. A frozen process holds no lock on them. */
final class SharedWords {
    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final ByteBuffer memory;

    SharedWords(Path file, int words) {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) words * Long.BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long get(int index) {
        return (long) WORD.getVolatile(memory, index * Long.BYTES);
    }

    void set(int index, long value) {
        WORD.setVolatile(memory, index * Long.BYTES, value);
    }

    long increment(int index) {
        return (long) WORD.getAndAdd(memory, index * Long.BYTES, 1L) + 1;
    }

    boolean compareAndSet(int index, long expected, long value) {
        return WORD.compareAndSet(memory, index * Long.BYTES, expected, value);
    }
}
