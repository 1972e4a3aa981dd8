package dev.holdfast.spring.internal.fence;

import dev.holdfast.ConfigurationException;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.jdbc.fence.FenceTable;
import dev.holdfast.jdbc.fence.FencedTransaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Fences the transactions of one manager: it stamps before one begins, pins as it begins, and pins again before it commits.
 * A transaction under no lease costs no statement.
 *
 * @param suspends tells whether a call's own {@code @Transactional} suspends the running transaction
 */
record FenceListener(DataSource dataSource, Supplier<FenceTable> table, Predicate<MethodInvocation> suspends)
        implements TransactionExecutionListener {

    /** Here the transaction has no connection and no snapshot yet, and a failure leaves nothing to clean up. */
    @Override
    public void beforeBegin(TransactionExecution execution) {
        List<LeasePart> parts = execution.isNewTransaction() ? ThreadLeases.all() : List.of();
        try {
            if (!parts.isEmpty()) {
                table.get().stamp(parts);
            }
        } catch (RuntimeException e) {
            ThreadLeases.refused();
            throw e;
        }
    }

    @Override
    public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
        if (failure != null || !execution.isNewTransaction()) {
            return;
        }
        Transaction transaction = new Transaction(this, execution);
        // No listener hears of the end of a transaction in which a synchronization throws TransactionException.
        OpenTransaction.ofThread().removeIf(earlier -> ((Transaction) earlier).unheard);
        OpenTransaction.ofThread().add(transaction);
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(transaction);
        }
        // Spring would not clean up after a throw from here.
        joinOrDoom(transaction, ThreadLeases.all());
    }

    @Override
    public void beforeCommit(TransactionExecution execution) {
        find(execution).ifPresent(Transaction::check);
    }

    @Override
    public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
        find(execution).ifPresent(transaction -> transaction.ended(failure != null));
    }

    @Override
    public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
        find(execution).ifPresent(transaction -> transaction.ended(true));
    }

    /** For a place that must not throw. */
    static void joinOrDoom(OpenTransaction transaction, List<LeasePart> parts) {
        try {
            transaction.join(parts);
        } catch (RuntimeException thrownAgainAtTheCommit) {
            ((Transaction) transaction).untold = true;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static Optional<Transaction> find(TransactionExecution execution) {
        return OpenTransaction.ofThread().stream()
                .map(Transaction.class::cast)
                .filter(transaction -> transaction.execution == execution)
                .findAny();
    }

    private static final class Transaction extends OpenTransaction implements TransactionSynchronization {
        private final FenceListener manager;
        private final TransactionExecution execution;
        private final @Nullable Object resource;
        private @Nullable FencedTransaction pins;
        private @Nullable RuntimeException doom;
        /** Whether the caller has yet to hear of the doom. */
        private boolean untold;

        private boolean over;
        private boolean unheard;

        Transaction(FenceListener manager, TransactionExecution execution) {
            this.manager = manager;
            this.execution = execution;
            resource = TransactionSynchronizationManager.getResource(manager.dataSource);
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        boolean isRunning() {
            return !over && TransactionSynchronizationManager.getResource(manager.dataSource) == resource;
        }

        @Override
        boolean isSuspendedBy(MethodInvocation call) {
            return manager.suspends.test(call);
        }

        @Override
        void join(List<LeasePart> parts) {
            if (parts.isEmpty()) {
                return;
            }
            try {
                if (execution.isReadOnly()) {
                    manager.table.get().stamp(parts);
                } else {
                    pins().join(parts);
                }
            } catch (RuntimeException e) {
                doom = doom != null ? doom : e;
                throw e;
            }
        }

        void check() {
            if (doom != null) {
                untold = false;
                throw doom;
            }
            // A manager without synchronization does not say when it resumes.
            join(ThreadLeases.inCode());
            if (pins != null) {
                pins.beforeCommit();
            }
        }

        /** The caller of a transaction that failed gets the real cause, and not the error of a dead connection. */
        void ended(boolean failed) {
            forget();
            RuntimeException cause =
                    untold ? doom : failed && pins != null ? pins.eviction().orElse(null) : null;
            if (cause != null) {
                throw cause;
            }
        }

        /** First of all, because others may begin transactions here, which must not count on this one's pins. */
        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        /** A lock may have been taken while this transaction was suspended. */
        @Override
        public void resume() {
            if (isRunning()) {
                joinOrDoom(this, ThreadLeases.inCode());
            }
        }

        @Override
        public void afterCommit() {
            forget();
        }

        @Override
        public void afterCompletion(int status) {
            over = true;
            unheard = status == STATUS_UNKNOWN;
            closePins();
        }

        private void forget() {
            ofThread().remove(this);
            closePins();
        }

        private void closePins() {
            if (pins != null) {
                pins.close();
            }
        }

        private FencedTransaction pins() {
            if (pins == null) {
                if (!(resource instanceof ConnectionHolder holder)) {
                    throw new ConfigurationException("This transaction cannot be fenced, because its manager does not"
                            + " expose the JDBC connection. Give the JpaTransactionManager its provider's JpaDialect.");
                }
                pins = manager.table.get().watch(holder.getConnection());
            }
            return pins;
        }
    }
}
