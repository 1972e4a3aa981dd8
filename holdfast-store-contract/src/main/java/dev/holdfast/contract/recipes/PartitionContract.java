package dev.holdfast.contract.recipes;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdfast.contract.support.ContractBase;
import org.junit.jupiter.api.Test;

/** Partitions that are shared among members. */
public abstract class PartitionContract extends ContractBase {

    @Test
    void aCountOutOfRangeIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> a.getPartitions(name, 0))
                .withMessageContaining("number of partitions is 0");
    }
}
