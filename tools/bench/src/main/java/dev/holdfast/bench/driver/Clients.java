package dev.holdfast.bench.driver;

import dev.holdfast.bench.subject.LockClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The clients of one window. None outlives it, so that a JVM does nothing while another is measured. */
final class Clients implements AutoCloseable {
    private final List<LockClient> all = new ArrayList<>();

    Clients(int count, Supplier<LockClient> connect) {
        try {
            for (int i = 0; i < count; i++) {
                all.add(connect.get());
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    LockClient get(int index) {
        return all.get(index);
    }

    /** Closes them side by side, because a close is mostly waiting. */
    @Override
    public void close() {
        List<CompletableFuture<Void>> closing = all.stream()
                .map(client -> CompletableFuture.runAsync(client::close, task -> new Thread(task).start()))
                .toList();
        closing.forEach(CompletableFuture::join);
    }
}
