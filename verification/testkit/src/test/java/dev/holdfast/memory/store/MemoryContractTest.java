package dev.holdfast.memory.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.engine.client.Client;
import dev.holdfast.memory.MemoryControl;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** The contract on {@code memory:}, in real time. It is in the store's package to look into the table of locks. */
class MemoryContractTest extends StoreContract {
    private static final String URI = "memory:contract";

    /** Keeps the store alive between tests, as a server would be. */
    private static Holdfast keeper;

    @BeforeAll
    static void openStore() {
        keeper = Holdfast.connect(URI);
    }

    @AfterAll
    static void theLastClientTakesTheStoresThreadWithIt() {
        keeper.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("holdfast-"));
    }

    @Override
    protected StoreFixture store() {
        return new Fixture();
    }

    private static final class Fixture implements StoreFixture {
        @Override
        public String uri() {
            return URI;
        }

        @Override
        public void delete(String name) {
            assertThat(MemoryControl.of(keeper).delete(name)).isTrue();
        }

        @Override
        public List<String> lockResidue() {
            MemoryStore store = (MemoryStore) ((Client) keeper).connectedStore().orElseThrow();
            return Collections.nCopies(store.server.table.size(), "a name in the table");
        }

        @Override
        public List<String> clientResidue() {
            return List.of();
        }
    }
}
