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
final class SharedLongs {
    private static final VarHandle LONG = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final ByteBuffer memory;

    SharedLongs(Path file, int count) {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) count * Long.BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long get(int index) {
        return (long) LONG.getVolatile(memory, index * Long.BYTES);
    }

    void set(int index, long value) {
        LONG.setVolatile(memory, index * Long.BYTES, value);
    }

    long increment(int index) {
        return (long) LONG.getAndAdd(memory, index * Long.BYTES, 1L) + 1;
    }

    boolean compareAndSet(int index, long expected, long value) {
        return LONG.compareAndSet(memory, index * Long.BYTES, expected, value);
    }
}
