package dev.holdfast.jdbc.store;

import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.ReservedConnection;
import dev.holdfast.jdbc.sql.Sweeper;
import dev.holdfast.jdbc.sql.Tables;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * The store in an SQL database. Renewals have a thread and a connection apart from the other calls on names, and a third
 * thread does the rest: listings, notices and sweeping.
 */
final class JdbcStore
        implements RevocableStore, MarkStore, NoticeStore, DelayedReleaseStore, HistoryStore, DiagnosableStore {
    /** For calls, for renewals, and for messages. */
    private static final int CONNECTIONS = 3;

    private static final long SWEEP_SECONDS = 5;

    private final Connections connections;
    private final LockTable table;
    private final Messages messages;
    private final Inbox inbox;
    private final Batcher calls;
    private final Batcher renewals;
    private final Sweeper sweeper;
    private final HistoryTable history;
    private final HistoryConnection historyConnection;
    private final Queue<Chore<?>> chores = new ConcurrentLinkedQueue<>();
    private final Worker choreWorker = new Worker("chores", this::doChore);
    private long sweepAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(SWEEP_SECONDS);

    private JdbcStore(
            Connections connections,
            HistoryConnection historyConnection,
            Database database,
            String clientId,
            Listener listener) {
        this.connections = connections;
        this.historyConnection = historyConnection;
        history = new HistoryTable(database);
        table = LockTable.of(database);
        sweeper = table.sweeper();
        messages = new Messages(database, clientId, listener);
        inbox = new Inbox(database, connections, messages, clientId, listener);
        calls = new Batcher("calls", connections, table, messages);
        renewals = new Batcher("renewals", connections, table, messages);
    }

    /** Connects, and creates the tables if they are missing. */
    static JdbcStore open(Connections.Source source, String clientId, Duration leaseTime, Listener listener) {
        // Longer than a wait for a row, and short enough for a second attempt at a renewal.
        Duration timeout = Duration.ofMillis(Math.min(Math.max(leaseTime.toMillis() / 4, 2000), 5000));
        Connections connections = null;
        try {
            connections = new Connections(source, CONNECTIONS, timeout);
            Database database = connections.use(own -> {
                var unusedIfSupported = LockTable.of(own.database());
                new Tables("store", own.database()).createIfMissing(own.jdbc());
                return own.database();
            });
            JdbcStore store =
                    new JdbcStore(connections, new HistoryConnection(source, timeout), database, clientId, listener);
            store.choreWorker.start();
            store.inbox.start();
            return store;
        } catch (SQLException | RuntimeException e) {
            if (connections != null) {
                connections.close();
            }
            throw JdbcErrors.of(e);
        }
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        Call<Answer> call = new Call<>(request.name(), (state, arrived) -> {
            Answer answer = state.acquire(request, messages.route(), arrived);
            if (answer instanceof Answer.Refused && request.queue()) {
                inbox.waiting();
            }
            return answer;
        });
        call.request = request;
        inbox.holding(request.leaseMillis());
        return calls.submit(call);
    }

    @Override
    public CompletableFuture<Validity> renew(Renewal renewal) {
        inbox.holding(renewal.leaseMillis());
        return renewals.submit(new Call<>(renewal.name(), state -> Validity.of(state.renew(renewal))));
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        Call<Boolean> call = new Call<>(name, state -> state.release(id));
        call.releases = id;
        call.removes = true;
        return calls.submit(call);
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        Call<Boolean> call = new Call<>(name, state -> state.revoke(id, reason));
        call.removes = true;
        return calls.submit(call);
    }

    @Override
    public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return calls.submit(new Call<>(name, state -> state.recall(id, token, reason)));
    }

    @Override
    public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        return calls.submit(new Call<>(name, state -> state.inspect(holders, places)));
    }

    @Override
    public CompletableFuture<Optional<Mark>> mark(String name) {
        return calls.submit(new Call<>(name, RowState::mark));
    }

    @Override
    public CompletableFuture<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise) {
        return calls.submit(new Call<>(name, state -> state.setMark(id, mark, onlyRaise)));
    }

    @Override
    public CompletableFuture<Names> markedNames(long least, String cursor, int count) {
        return search(cursor, (own, after) -> table.markedNames(own, least, after, count));
    }

    @Override
    public CompletableFuture<Boolean> releaseAfter(Renewal last) {
        // Behind any renewal of this grant, which would lengthen it again.
        return renewals.submit(new Call<>(last.name(), state -> state.releaseAfter(last)));
    }

    @Override
    public CompletableFuture<Names> names(String cursor, int count) {
        return search(cursor, (own, after) -> table.names(own, after, count));
    }

    @Override
    public CompletableFuture<Boolean> post(String notice) {
        return chore(own -> messages.post(own.jdbc(), notice));
    }

    @Override
    public CompletableFuture<Map<String, String>> notices() {
        return chore(own -> messages.notices(own.jdbc()));
    }

    @Override
    public CompletableFuture<List<Finding>> examine() {
        return chore(own -> DatabaseChecks.of(own, messages.route()));
    }

    @Override
    public CompletableFuture<Long> openHistory() {
        return historyConnection.submit(own -> history.open(own.jdbc()));
    }

    @Override
    public CompletableFuture<Page> appendHistory(String text, long keepMillis, long maxBytes) {
        return historyConnection.submit(own -> history.append(own.jdbc(), text, keepMillis, maxBytes));
    }

    @Override
    public CompletableFuture<Page> readHistory(String cursor) {
        return historyConnection.submit(own -> history.read(own.jdbc(), cursor));
    }

    @Override
    public void close() {
        historyConnection.close();
        calls.close();
        renewals.close();
        inbox.close();
        choreWorker.close();
        failChores(new NotSentException("the client is closed", null));
        connections.close();
    }

    private CompletableFuture<Names> search(String cursor, Search search) {
        if (!cursor.matches("|[0-9a-f]{64}")) {
            return CompletableFuture.failedFuture(
                    new IllegalArgumentException(Text.quote(cursor) + " is not a cursor of this store"));
        }
        return chore(own -> search.step(own.jdbc(), HexFormat.of().parseHex(cursor)));
    }

    private <T> CompletableFuture<T> chore(Connections.Work<T> work) {
        Chore<T> chore = new Chore<>(work, new CompletableFuture<>());
        chores.add(chore);
        choreWorker.wake();
        if (choreWorker.isClosed()) {
            failChores(new NotSentException("the client is closed", null));
        }
        return chore.result;
    }

    /** A chore leaves the queue only when it is done, so an error of the JVM has it repeated. */
    private long doChore() throws SQLException {
        Chore<?> next = chores.peek();
        if (next != null) {
            try {
                next.runOn(connections);
                chores.remove(next);
            } catch (SQLException | RuntimeException e) {
                failChores(JdbcErrors.of(e));
            }
        }
        if (System.nanoTime() - sweepAt >= 0) {
            sweepAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(SWEEP_SECONDS);
            if (connections.use(this::sweep)) {
                sweepAt = System.nanoTime();
            }
        }
        return chores.isEmpty() ? sweepAt - System.nanoTime() : 0;
    }

    private boolean sweep(ReservedConnection own) throws SQLException {
        messages.sweep(own.jdbc());
        return sweeper.step(own);
    }

    private void failChores(RuntimeException failure) {
        for (Chore<?> next; (next = chores.poll()) != null; ) {
            next.result.completeExceptionally(failure);
        }
    }

    private interface Search {
        Names step(Connection connection, byte[] after) throws SQLException;
    }

    private record Chore<T>(Connections.Work<T> work, CompletableFuture<T> result) {
        void runOn(Connections connections) throws SQLException {
            result.complete(connections.use(work));
        }
    }
}
