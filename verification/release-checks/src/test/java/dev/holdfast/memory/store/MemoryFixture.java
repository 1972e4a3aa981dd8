package dev.holdfast.memory.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.memory.MemoryControl;
import java.util.Collections;
import java.util.List;

/**
 * A {@code memory:} store in real time. It is in the store's package to look into the table of locks.
 *
 * @param keeper keeps the store alive between tests, as a server would be
 */
record MemoryFixture(String uri, Holdfast keeper) implements StoreFixture, AutoCloseable {
    MemoryFixture(String uri) {
        this(uri, Holdfast.connect(uri));
    }

    @Override
    public void delete(String name) {
        assertThat(MemoryControl.of(keeper).delete(name)).isTrue();
    }

    @Override
    public List<String> lockResidue() {
        MemoryStore store =
                (MemoryStore) ((EngineAccess) keeper).connectedStore().orElseThrow();
        return Collections.nCopies(store.server.table.size(), "a name in the table");
    }

    @Override
    public List<String> clientResidue() {
        return List.of();
    }

    @Override
    public void close() {
        keeper.close();
    }
}
