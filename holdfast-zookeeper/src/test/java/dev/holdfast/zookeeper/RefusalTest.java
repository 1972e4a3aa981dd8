package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.zookeeper.ZooKeeperFixture.call;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.zookeeper.client.Failures;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the servers refuse is reported by name, and is never read as "held" or "lost". */
class RefusalTest extends Scenario {
    private final NodePaths layout = new NodePaths("/" + UUID.randomUUID());
    private final Holdfast client = clients.connect(builder -> builder.uri(zooKeeper.uri("", layout.root())));

    @Test
    void aRenewalThatIsDeniedIsNoLoss() {
        try (Lease lease = take(client)) {
            allowOnly(layout.root(), ZooDefs.Perms.ADMIN);

            assertThatExceptionOfType(ConfigurationException.class)
                    .isThrownBy(() -> lease.extend(ofSeconds(1)))
                    .withMessageContaining("ACL");
            assertThat(lease.isValid()).isTrue();
            allowOnly(layout.root(), ZooDefs.Perms.ALL);
        }
    }

    @Test
    void aNodeThatMayNotBeReadIsStillHeld() {
        try (Lease lease = take(client)) {
            allowOnly(zooKeeper.children(layout.lock(name)).get(0), ZooDefs.Perms.ALL & ~ZooDefs.Perms.READ);

            lease.extend(ofSeconds(1));

            assertThat(lease.isValid()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {ZooDefs.Perms.CREATE, ZooDefs.Perms.READ})
    void aRequestThatIsDeniedIsNotBusy(int missing) {
        try (Lease reader = resultOf(client.getReadWriteLock(name).readSide().acquireAsync())) {
            allowOnly(layout.lock(name), ZooDefs.Perms.ALL & ~missing);

            assertThatExceptionOfType(ConfigurationException.class)
                    .isThrownBy(() -> client.getReadWriteLock(name).readLock().tryLock())
                    .withMessageContaining("ACL");
            allowOnly(layout.lock(name), ZooDefs.Perms.ALL);
        }
    }

    @Test
    void serversThatKeepSessionsLocalAreRefusedByName() {
        assertThat(Failures.of(Code.EPHEMERALONLOCALSESSION, layout))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("localSessionsUpgradingEnabled");
    }

    private void allowOnly(String path, int permissions) {
        List<ACL> acl = new ArrayList<>(List.of(new ACL(permissions, ZooDefs.Ids.ANYONE_ID_UNSAFE)));
        call(() -> zooKeeper.observer.setACL(path, acl, -1));
    }
}
