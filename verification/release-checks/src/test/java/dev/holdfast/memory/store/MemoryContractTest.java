package dev.holdfast.memory.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** It is not in holdfast-core, on which the suite depends, nor in any module that others would have to wait for. */
class MemoryContractTest extends StoreContract {
    private static MemoryFixture memory;

    @BeforeAll
    static void openStore() {
        memory = new MemoryFixture("memory:contract");
    }

    @AfterAll
    static void theLastClientTakesTheStoresThreadWithIt() {
        memory.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("holdfast-"));
    }

    @Override
    protected StoreFixture store() {
        return memory;
    }
}
