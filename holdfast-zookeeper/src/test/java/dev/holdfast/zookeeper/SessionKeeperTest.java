package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.TimerThread;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.Test;

class SessionKeeperTest {

    @Test
    void anExpiredSessionIsReplacedAlthoughTheFirstAttemptsFail() {
        ZooKeeperSettings settings = new ZooKeeperSettings(new StoreUri(ZooKeeperFixture.SHARED.uri()), ofSeconds(4));
        TimerThread timer = new TimerThread();
        timer.start();
        SessionKeeper sessions = new SessionKeeper(settings, timer, "client", new Store.Listener() {});
        Dispatcher dispatcher = new Dispatcher(sessions);
        dispatcher.start();
        try {
            Session first = resultOf(sessions.first);
            resultOf(first.ready);

            // Makes the constructor of ZooKeeper's client throw.
            System.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "no.such.Socket");
            first.handle.getTestable().injectSessionExpiration();
            throughout(ofSeconds(2), () -> assertThat(sessions.session()).isSameAs(first));
            System.clearProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET);

            eventually(() -> assertThat(sessions.session()).isNotSameAs(first));
            assertThat(resultOf(sessions.session().ready)).isTrue();
            eventually(() -> assertThat(ZooKeeperFixture.SHARED.ask("cons"))
                    .noneMatch(line -> line.contains("sid=0x" + Long.toHexString(first.handle.getSessionId()))));
        } finally {
            System.clearProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET);
            dispatcher.close();
            sessions.close();
            timer.close();
        }
    }
}
