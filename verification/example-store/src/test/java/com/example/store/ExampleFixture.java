package com.example.store;

import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Store;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

record ExampleFixture(LockServer server) implements StoreFixture {
    @Override
    public String uri() {
        return "example:";
    }

    @Override
    public Set<Class<? extends Store>> missingCapabilities() {
        return Set.of(
                InspectableStore.class,
                RevocableStore.class,
                MarkStore.class,
                NoticeStore.class,
                DelayedReleaseStore.class);
    }

    @Override
    public void delete(String name) {
        synchronized (server) {
            server.grants.values().removeIf(grant -> grant.name().equals(name));
        }
    }

    @Override
    public long queueLength(String name) {
        synchronized (server) {
            server.dropExpired();
            return server.waiters.values().stream()
                    .filter(waiter -> waiter.request().name().equals(name))
                    .count();
        }
    }

    @Override
    public List<String> lockResidue() {
        synchronized (server) {
            server.dropExpired();
            return Stream.concat(server.grants.values().stream(), server.waiters.values().stream())
                    .map(Object::toString)
                    .toList();
        }
    }

    @Override
    public List<String> clientResidue() {
        return List.of();
    }
}
