package dev.holdfast.engine.support;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.Validity;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The store as the engine sees it. It has every operation, and one that cannot be done fails with the reason: the client
 * is not connected, or the store lacks the capability.
 */
public final class StoreLink implements RevocableStore, MarkStore, NoticeStore, DelayedReleaseStore, HistoryStore {
    private volatile @Nullable Store store;
    private volatile String whyUnconnected = "the client has not connected yet";

    /** Sends all further operations to this store. */
    public StoreLink connect(Store opened) {
        store = opened;
        return this;
    }

    /** Closes the store, if there is one, and fails all further operations with this reason. */
    public void disconnect(String why) {
        Store former = store;
        whyUnconnected = why;
        store = null;
        if (former != null) {
            former.close();
        }
    }

    /** Returns the store, if the client is connected. */
    public Optional<Store> connected() {
        return Optional.ofNullable(store);
    }

    /** Tells whether the client is connected to a store that does not have this capability. */
    public boolean lacks(Class<? extends Store> capability) {
        return connected().filter(present -> !capability.isInstance(present)).isPresent();
    }

    /** Returns the cause for a call that needs what the store {@link #lacks}. */
    public ConfigurationException missing(Class<?> capability) {
        return new ConfigurationException("the store "
                + connected().map(present -> present.getClass().getName()).orElse("") + " does not implement "
                + capability.getSimpleName() + ", which this needs. Use a store that does.");
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        return send(Store.class, to -> to.acquire(request));
    }

    @Override
    public CompletableFuture<Validity> renew(Renewal renewal) {
        return send(Store.class, to -> to.renew(renewal));
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        return send(Store.class, to -> to.release(name, id));
    }

    @Override
    public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        return send(InspectableStore.class, to -> to.inspect(name, holders, places));
    }

    @Override
    public CompletableFuture<Names> names(String cursor, int count) {
        return send(InspectableStore.class, to -> to.names(cursor, count));
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        return send(RevocableStore.class, to -> to.revoke(name, id, reason));
    }

    @Override
    public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return send(RevocableStore.class, to -> to.recall(name, id, token, reason));
    }

    @Override
    public CompletableFuture<Optional<Mark>> mark(String name) {
        return send(MarkStore.class, to -> to.mark(name));
    }

    @Override
    public CompletableFuture<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise) {
        return send(MarkStore.class, to -> to.setMark(name, id, mark, onlyRaise));
    }

    @Override
    public CompletableFuture<Names> markedNames(long least, String cursor, int count) {
        return send(MarkStore.class, to -> to.markedNames(least, cursor, count));
    }

    @Override
    public CompletableFuture<Boolean> releaseAfter(Renewal last) {
        return send(DelayedReleaseStore.class, to -> to.releaseAfter(last));
    }

    @Override
    public CompletableFuture<Boolean> post(String notice) {
        return send(NoticeStore.class, to -> to.post(notice));
    }

    @Override
    public CompletableFuture<Map<String, String>> notices() {
        return send(NoticeStore.class, NoticeStore::notices);
    }

    @Override
    public CompletableFuture<Long> openHistory() {
        return send(HistoryStore.class, HistoryStore::openHistory);
    }

    @Override
    public CompletableFuture<Page> appendHistory(String text, long keepMillis, long maxBytes) {
        return send(HistoryStore.class, to -> to.appendHistory(text, keepMillis, maxBytes));
    }

    @Override
    public CompletableFuture<Page> readHistory(String cursor) {
        return send(HistoryStore.class, to -> to.readHistory(cursor));
    }

    @Override
    public void close() {
        disconnect("the client is closed");
    }

    private <S, T> CompletableFuture<T> send(Class<S> capability, Function<S, CompletableFuture<T>> operation) {
        Store present = store;
        if (present == null) {
            return CompletableFuture.failedFuture(new NotSentException(whyUnconnected, null));
        }
        if (!capability.isInstance(present)) {
            return CompletableFuture.failedFuture(missing(capability));
        }
        try {
            return operation.apply(capability.cast(present));
        } catch (RuntimeException | LinkageError e) {
            // A store must not throw, but one that does has only failed this operation.
            return CompletableFuture.failedFuture(e);
        }
    }
}
