package com.example.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import org.junit.jupiter.api.Test;

class PartitionsRefusedTest {

    @Test
    void joiningNeedsAStoreThatListsHolders() {
        try (Holdfast holdfast = Holdfast.connect("example:")) {
            assertThatThrownBy(holdfast.getPartitions("outbox", 4)::join)
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("InspectableStore");
        }
    }
}
