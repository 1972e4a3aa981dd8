package dev.holdfast.jdbc.fence;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.Partitions;
import dev.holdfast.jdbc.Fence;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A partition's lease fences transactions like any other. */
class PartitionFenceTest {
    private final SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();

    @AutoClose
    private final Fence fence = Fence.open(database.dataSource());

    @AutoClose
    private final Holdfast holdfast = Holdfast.connect("memory:" + database.name() + "?clock=manual");

    private final MemoryControl control = MemoryControl.of(holdfast);

    @BeforeEach
    void createTable() {
        database.execute("CREATE TABLE progress AS SELECT 0 AS sent");
    }

    @Test
    void aWithdrawalCanStillCommit() {
        CompletableFuture<Lease> assigned = new CompletableFuture<>();
        CompletableFuture<Boolean> saved = new CompletableFuture<>();
        Partitions.Member member = holdfast.getPartitions("outbox", 1).join(new Partitions.Listener() {
            @Override
            public void assigned(int partition, Lease lease) {
                assigned.complete(lease);
            }

            @Override
            public void withdrawn(int partition, Optional<LeaseLoss> loss) {
                try {
                    save(assigned.join(), 7);
                    saved.complete(true);
                } catch (SQLException | RuntimeException e) {
                    saved.completeExceptionally(e);
                }
            }
        });
        assigned.join();

        member.close();

        saved.join();
        assertThat(database.number("SELECT sent FROM progress")).isEqualTo(7);
    }

    @Test
    void anOwnerThatTheStoreHasForgottenIsRefusedOnceTheNextHasWritten() throws SQLException {
        Partitions.Member member = holdfast.getPartitions("outbox", 1).join();
        control.advance(ZERO);
        Lease stale = member.lease(0).orElseThrow();
        control.delete(stale.name());
        try (Lease next = holdfast.getMutex(stale.name()).tryAcquire().orElseThrow()) {
            save(next, 1);
        }

        assertThat(stale.isValid()).isTrue();
        assertThatThrownBy(() -> save(stale, 2)).isInstanceOf(LeaseLostException.class);

        assertThat(member.owned()).isEmpty();
        control.advance(ofSeconds(1));
        save(member.lease(0).orElseThrow(), 3);
        assertThat(database.number("SELECT sent FROM progress")).isEqualTo(3);
    }

    private void save(Lease lease, int sent) throws SQLException {
        try (Connection connection = database.connect();
                Fence.Transaction transaction = fence.begin(connection, lease);
                Statement update = connection.createStatement()) {
            update.execute("UPDATE progress SET sent = " + sent);
            transaction.commit();
        }
    }
}
