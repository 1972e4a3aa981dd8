package dev.holdfast.spring.internal.transaction;

import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.OnceRequest;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/**
 * Advice for the inside of an {@code @Idempotent} method's blocking transaction. Only there can one tell which transactions
 * have its work. It is a subclass for the sake of {@link #currentTransactionInfo()}.
 */
public final class OwnTransaction extends TransactionAspectSupport {
    private OwnTransaction() {}

    public static @Nullable Object note(MethodInvocation invocation) throws Throwable {
        TransactionInfo current = currentTransactionInfo();
        if (current != null && current.hasTransaction() && ThreadTransactions.watch()) {
            OnceRequest.runsIn(
                    LeaseScope.current(),
                    invocation.getMethod(),
                    ThreadTransactions.enclosing(current.getTransactionManager()));
        }
        return invocation.proceed();
    }
}
