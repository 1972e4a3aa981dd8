package dev.holdfast.jdbc.sql;

import static dev.holdfast.contract.support.Waits.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ConnectionsTest {
    @Test
    void oneFailureDoesNotGiveTheSoundConnectionsToAnExhaustedPool() throws SQLException {
        AtomicBoolean exhausted = new AtomicBoolean();
        Connections.Source pool = () -> {
            if (exhausted.get()) {
                throw new SQLException("exhausted");
            }
            return DriverManager.getConnection("jdbc:h2:mem:");
        };

        try (Connections connections = new Connections(pool, 3, ofSeconds(5))) {
            exhausted.set(true);
            assertThatThrownBy(() -> connections.use(own -> {
                        throw new SQLException("cancelled", "57014");
                    }))
                    .hasMessage("cancelled");

            eventually(() -> assertThatCode(() -> connections.use(ReservedConnection::database))
                    .doesNotThrowAnyException());
        }
    }

    @Test
    void anAccountsLimitOfConnectionsIsNoMisconfiguration() {
        Connections.Source full = () -> {
            throw new SQLException("too many connections", "42000", 1226);
        };

        assertThatThrownBy(() -> new Connections(full, 1, ofSeconds(5)).close())
                .isInstanceOfSatisfying(
                        SQLException.class,
                        failure -> assertThat(Sql.isMisconfiguration(failure)).isFalse());
    }
}
