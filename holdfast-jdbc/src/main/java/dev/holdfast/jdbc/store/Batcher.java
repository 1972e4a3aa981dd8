package dev.holdfast.jdbc.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.ConfigurationException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.NotSentException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Runs calls in rounds, on a thread of its own. A round takes all that have gathered, reads their rows, applies the calls
 * of each name in order, and writes the rows that are still as they were. Calls that lose that race go first in the next.
 */
final class Batcher implements AutoCloseable {
    private static final int MOST_CALLS = 500;
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long RESERVED_PAUSE_NANOS = 500_000;
    /** After losing races for this long, a client reserves its rows. Or one that is nearer to the database could starve it. */
    private static final long STARVED_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long GIVE_UP_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** For this long, calls on a row that somebody keeps locked fail at once, and do not hold up the others. */
    private static final long LOCKED_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Connections connections;
    private final LockTable table;
    private final Messages messages;
    private final Worker worker;
    private final Queue<Call<?>> arrivals = new ConcurrentLinkedQueue<>();

    // The rest belongs to the worker.
    private final List<Call<?>> round = new ArrayList<>(MOST_CALLS);
    private final Map<String, Long> lockedUntil = new HashMap<>();
    /** What this client's latest reservations carry: when the oldest of their calls arrived. */
    private long seniority;

    private long lastRoundNanos;
    private boolean progressed;

    Batcher(String role, Connections connections, LockTable table, Messages messages) {
        this.connections = connections;
        this.table = table;
        this.messages = messages;
        worker = new Worker(role, this::runRound, this::failRound);
        worker.start();
    }

    <T> CompletableFuture<T> submit(Call<T> call) {
        arrivals.add(call);
        worker.wake();
        if (worker.isClosed()) {
            failArrivals(new NotSentException("the client is closed", null));
        }
        return call.result;
    }

    @Override
    public void close() {
        worker.close();
        failArrivals(new NotSentException("the client is closed", null));
    }

    /** If an error of the JVM ends it, the calls stay for the next round, since each is safe to repeat. */
    private long runRound() {
        round.removeIf(call -> call.result.isDone());
        for (Call<?> next; round.size() < MOST_CALLS && (next = arrivals.poll()) != null; ) {
            round.add(next);
        }
        if (round.isEmpty()) {
            return IDLE_NANOS;
        }
        long start = System.nanoTime();
        progressed = false;
        try {
            connections.use(connection -> {
                serveOrPutOff(connection.jdbc(), byName(start));
                return connection;
            });
        } catch (SQLException | RuntimeException e) {
            RuntimeException failure = JdbcErrors.of(e);
            round.forEach(call -> call.result.completeExceptionally(failure));
            if (e instanceof Connections.NoConnection) {
                failArrivals(
                        failure instanceof ConfigurationException
                                ? failure
                                : new NotSentException(failure.getMessage(), e));
            }
        }
        lastRoundNanos = System.nanoTime() - start;
        return progressed ? 0 : RESERVED_PAUSE_NANOS;
    }

    private List<List<Call<?>>> byName(long now) {
        lockedUntil.values().removeIf(until -> until - now < 0);
        Map<String, List<Call<?>>> calls = new TreeMap<>();
        for (Call<?> call : round) {
            if (lockedUntil.containsKey(call.key)) {
                call.result.completeExceptionally(new StoreUnavailableException(
                        "another session keeps its row in " + LockTable.TABLE + " locked"));
            } else if ((call.racesLost > 0 || call.waitsForReserved) && now - call.madeAt > GIVE_UP_NANOS) {
                call.result.completeExceptionally(
                        new StoreUnavailableException("its row in " + LockTable.TABLE + " changes too often"));
            } else {
                calls.computeIfAbsent(call.key, key -> new ArrayList<>(1)).add(call);
            }
        }
        return List.copyOf(calls.values());
    }

    private void serveOrPutOff(Connection connection, List<List<Call<?>>> names) throws SQLException {
        try {
            serve(connection, names);
        } catch (SQLException e) {
            if (!Sql.isConflict(e) && !Sql.isLockWait(e)) {
                throw e;
            }
            Set<String> locked = Sql.isConflict(e)
                    ? Set.of()
                    : table.lockedAmong(
                            connection,
                            names.stream().map(calls -> calls.get(0).key).toList());
            locked.forEach(key -> lockedUntil.put(key, System.nanoTime() + LOCKED_NANOS));
            if (locked.isEmpty()) {
                names.forEach(calls -> calls.get(0).racesLost++);
            }
        }
    }

    private void serve(Connection connection, List<List<Call<?>>> names) throws SQLException {
        List<Call<?>> alone = names.stream()
                .<Call<?>>map(calls -> calls.get(0))
                .filter(first -> first.racesLost == 0 && !first.waitsForReserved && !first.result.isDone())
                .toList();
        table.tryUnread(connection, alone, messages.route());
        Map<String, List<Call<?>>> left = new TreeMap<>();
        for (List<Call<?>> calls : names) {
            List<Call<?>> open =
                    calls.stream().filter(call -> !call.result.isDone()).toList();
            progressed |= open.size() < calls.size();
            if (!open.isEmpty()) {
                left.put(open.get(0).key, open);
            }
        }
        if (!left.isEmpty()) {
            reserveIfStarved(connection, left);
            readAndWrite(connection, left);
        }
    }

    /**
     * Reserves every row of the round, and not only the starved ones. If one row lost its race, MySQL could not tell
     * which, and a starved call whose row a rival has changed since the write would be repeated, round after round.
     */
    private void reserveIfStarved(Connection connection, Map<String, List<Call<?>>> names) throws SQLException {
        long now = System.nanoTime();
        OptionalLong oldest = names.values().stream()
                .map(calls -> calls.get(0))
                .filter(first -> first.arrived > 0 && now - first.madeAt > STARVED_NANOS)
                .mapToLong(first -> first.arrived)
                .min();
        if (oldest.isPresent()) {
            seniority = oldest.getAsLong();
            long micros = Math.min(Math.max(4 * lastRoundNanos / 1000, 50_000), LockRow.LONGEST_RESERVATION_MICROS);
            table.reserve(connection, names.keySet(), seniority, micros);
        }
    }

    private void readAndWrite(Connection connection, Map<String, List<Call<?>>> names) throws SQLException {
        Map<String, LockRow> rows = table.read(connection, names.keySet());
        List<LockTable.Write> writes = new ArrayList<>();
        List<Message> news = new ArrayList<>();
        List<Call<?>> done = new ArrayList<>();
        names.forEach((key, calls) -> {
            Call<?> first = calls.get(0);
            LockRow row = requireNonNull(rows.get(key));
            calls.forEach(call -> call.arrived = call.arrived > 0 ? call.arrived : row.now());
            first.waitsForReserved = row.isReservedAgainst(seniority);
            if (!first.waitsForReserved) {
                RowState state = new RowState(first.name, row);
                calls.forEach(call -> call.apply(state));
                progressed = true;
                // A write also ends this client's reservation.
                if (state.changed || (row.isReservedBy(seniority) && state.isReadable())) {
                    writes.add(new LockTable.Write(first, row, state, LockTable.newVersion()));
                } else {
                    news.addAll(state.messages);
                    done.addAll(calls);
                }
            }
        });
        Set<String> written = writes.isEmpty() ? Set.of() : table.write(connection, writes);
        for (LockTable.Write write : writes) {
            if (written.contains(write.first().key)) {
                news.addAll(write.state().messages);
                done.addAll(requireNonNull(names.get(write.first().key)));
            } else {
                write.first().racesLost++;
            }
        }
        done.forEach(Call::finish);
        messages.send(connection, news);
    }

    /** These calls may have run, so they do not count as unsent. */
    private void failRound() {
        round.forEach(call -> call.result.completeExceptionally(new StoreUnavailableException("the client is closed")));
    }

    private void failArrivals(RuntimeException failure) {
        for (Call<?> next; (next = arrivals.poll()) != null; ) {
            next.result.completeExceptionally(failure);
        }
    }
}
