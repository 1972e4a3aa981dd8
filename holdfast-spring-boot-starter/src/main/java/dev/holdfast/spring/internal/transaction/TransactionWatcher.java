package dev.holdfast.spring.internal.transaction;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells {@link ThreadTransactions} what the transaction managers do. It listens to the managers because a
 * synchronization sees too little: not a transaction that is suspended, nor one that the locked method begins later.
 */
public final class TransactionWatcher implements BeanPostProcessor, PriorityOrdered {

    /** Falls back on a synchronization for a transaction whose manager is not a bean, or takes no listeners. */
    static void adoptUnseen() {
        if (TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            Unseen transaction = new Unseen();
            TransactionSynchronizationManager.registerSynchronization(transaction);
            ThreadTransactions.begun(transaction, transaction);
        }
    }

    /** Tells whether the thread is in a stretch with no transaction, such as {@code NOT_SUPPORTED} makes. */
    static boolean isSuspended() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                && !TransactionSynchronizationManager.isActualTransactionActive();
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof PlatformTransactionManager
                && bean instanceof ConfigurableTransactionManager manager
                && !manager.getTransactionExecutionListeners().contains(new Listener(manager))) {
            try {
                manager.addListener(new Listener(manager));
            } catch (UnsupportedOperationException immutable) {
                manager.setTransactionExecutionListeners(new ArrayList<>(manager.getTransactionExecutionListeners()));
                manager.addListener(new Listener(manager));
            }
        }
        return bean;
    }

    /** Early, so as to see a manager that another post-processor needs. */
    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE;
    }

    private record Listener(Object manager) implements TransactionExecutionListener {

        @Override
        public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
            // A savepoint is no transaction of its own.
            if (failure == null && transaction.isNewTransaction()) {
                ThreadTransactions.begun(transaction, manager);
                if (TransactionSynchronizationManager.isSynchronizationActive()) {
                    TransactionSynchronizationManager.registerSynchronization(new UnknownEnd(transaction));
                }
            } else if (failure == null) {
                ThreadTransactions.savepointSet(transaction, manager);
            }
        }

        /** This comes after every synchronization, and the manager rolls back if it throws. */
        @Override
        public void beforeCommit(TransactionExecution transaction) {
            ThreadTransactions.beforeCommit(transaction);
        }

        @Override
        public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
            ThreadTransactions.ended(transaction, failure == null);
        }

        @Override
        public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
            ThreadTransactions.ended(transaction, false);
        }
    }

    /** No listener hears of a transaction in which a synchronization throws {@code TransactionException}. */
    private record UnknownEnd(TransactionExecution transaction) implements TransactionSynchronization {
        @Override
        public void beforeCompletion() {
            ThreadTransactions.ending(transaction);
        }

        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_UNKNOWN) {
                ThreadTransactions.ended(transaction, false);
            }
        }
    }

    private static final class Unseen implements TransactionSynchronization {

        @Override
        public void beforeCommit(boolean readOnly) {
            ThreadTransactions.beforeCommit(this);
        }

        @Override
        public void beforeCompletion() {
            ThreadTransactions.ending(this);
        }

        @Override
        public void afterCompletion(int status) {
            ThreadTransactions.ended(this, status == STATUS_COMMITTED);
        }
    }
}
