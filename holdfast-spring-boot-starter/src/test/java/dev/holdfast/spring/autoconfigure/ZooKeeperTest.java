package dev.holdfast.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import org.junit.jupiter.api.Test;

class ZooKeeperTest {

    @Test
    void aUriPicksTheStoreThatTheApplicationAdded() {
        try (ZooKeeperEnsemble ensemble = ZooKeeperEnsemble.start(1);
                Holdfast other = Holdfast.connect(ensemble.uri())) {
            Runners.starter()
                    .withPropertyValues("holdfast.uri=" + ensemble.uri())
                    .run(context -> {
                        try (Lease lease =
                                context.getBean(Holdfast.class).getMutex("a").acquire()) {
                            assertThat(other.getMutex("a").tryAcquire()).isEmpty();
                        }
                    });
        }
    }
}
