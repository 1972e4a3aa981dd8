package dev.holdfast.jdbc.fence;

import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.jdbc.fence.FenceSql.Pin;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.util.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pins of one read-write transaction. Whatever one of its methods throws, the transaction must roll back. */
public final class FencedTransaction implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger("dev.holdfast.jdbc.Fence");

    private final FenceTable table;
    private final Connection connection;
    private final List<FencedTransaction> ofThread;
    /** The latest lease that each stamp guards. */
    private final Map<Stamp, LeasePart> pins = new LinkedHashMap<>();

    private final Map<String, Stamp> byLock = new HashMap<>();
    private final List<String> labels = new ArrayList<>();

    FencedTransaction(FenceTable table, Connection connection) {
        this.table = table;
        this.connection = connection;
        ofThread = table.open.get();
        ofThread.add(this);
    }

    /** Puts the transaction under these leases. Call it before the transaction reads what they protect. */
    public void join(Collection<LeasePart> parts) {
        // All stamps first, because one that waits with other names pinned would keep their next holders waiting.
        table.stamp(parts);
        for (LeasePart part : parts) {
            Stamp stamp = table.stamp(part);
            if (pins.put(stamp, part) == null) {
                pin(part, stamp, false);
                byLock.merge(stamp.lock(), stamp, (one, other) -> one.exclusive() ? one : other);
            }
        }
    }

    /** Returns normally if the transaction may commit. A lease that was released in time is still guarded by its pin. */
    public void beforeCommit() {
        pins.forEach((stamp, part) -> {
            if (!part.isReleased()) {
                part.checkValid();
            }
            pin(part, stamp, true);
        });
    }

    /** Returns the loss that explains a failed transaction, if a later holder has ended its connection. */
    public Optional<LeaseLostException> eviction() {
        return pins.values().stream()
                .filter(part -> !part.isValid())
                .findFirst()
                .filter(part -> isCutOff())
                .map(LeasePart::superseded);
    }

    /** Call it when the transaction has ended, and before its connection is given back. It is safe to repeat. */
    @Override
    public void close() {
        ofThread.remove(this);
        try {
            while (!labels.isEmpty()) {
                table.sql.unlabel(connection, labels.remove(labels.size() - 1));
            }
        } catch (SQLException e) {
            labels.clear();
            log.debug("A label could not be removed, and goes when its connection does", e);
        }
    }

    Optional<Stamp> pinOn(String lock) {
        return Optional.ofNullable(byLock.get(lock));
    }

    private void pin(LeasePart part, Stamp stamp, boolean again) {
        Optional<Pin> found;
        try {
            found = again ? table.sql.pinAgain(connection, stamp) : table.sql.pin(connection, stamp);
        } catch (SQLException e) {
            throw Sql.isConflict(e) ? table.refusal(part, stamp) : FenceTable.failure(part, e);
        }
        String label = found.map(Pin::label).orElse(null);
        if ("".equals(label)) {
            throw new StoreUnavailableException("Could not fence a transaction by lock " + Text.quote(part.name())
                    + ", because too many transactions are open under it at once");
        } else if (label != null) {
            labels.add(label);
        }
        // A snapshot from before the stamp may lack what the last holder has committed.
        if (found.filter(pin -> stamp.passes(pin.token(), pin.lease()) && pin.seenToken() >= stamp.token())
                .isEmpty()) {
            throw table.refusal(part, stamp);
        }
    }

    private boolean isCutOff() {
        try {
            return !connection.isValid(1);
        } catch (SQLException e) {
            return true;
        }
    }
}
