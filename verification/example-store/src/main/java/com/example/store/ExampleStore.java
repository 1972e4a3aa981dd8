package com.example.store;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.Validity;
import java.util.concurrent.CompletableFuture;

/** One client's link to the server. */
record ExampleStore(LockServer server, Store.Listener listener) implements Store {
    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        try {
            return completedFuture(server.acquire(request, listener));
        } catch (ConfigurationException wrongSize) {
            return failedFuture(wrongSize);
        }
    }

    @Override
    public CompletableFuture<Validity> renew(Renewal renewal) {
        return completedFuture(Validity.of(server.renew(renewal.id(), renewal.leaseMillis())));
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        boolean wasHeld = server.release(id);
        // Outside the server's monitor, since a woken client may ask again on this thread.
        server.nextInLine(name)
                .forEach(next -> next.listener().wake(name, next.request().id()));
        return completedFuture(wasHeld);
    }

    @Override
    public void close() {}
}
