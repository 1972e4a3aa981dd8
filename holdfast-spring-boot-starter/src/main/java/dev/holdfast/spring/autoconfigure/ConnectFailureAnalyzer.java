package dev.holdfast.spring.autoconfigure;

import dev.holdfast.HoldfastException;
import dev.holdfast.StoreUnavailableException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Says in a few lines, in place of a long stack trace, why the client could not connect at start-up. */
final class ConnectFailureAnalyzer extends AbstractFailureAnalyzer<HoldfastException> {

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable rootFailure, HoldfastException cause) {
        for (Throwable link = rootFailure; link != null; link = link.getCause()) {
            if (link instanceof BeanCreationException failed
                    && HoldfastAutoConfiguration.BEAN_NAME.equals(failed.getBeanName())) {
                return new FailureAnalysis(
                        "Holdfast could not connect to its store. " + cause.getMessage(),
                        "Holdfast uses holdfast.uri if that is set, and otherwise the application's Redis"
                                + " (spring.data.redis.*). A test without Redis can set holdfast.uri=memory:"
                                + (cause instanceof StoreUnavailableException
                                        ? "\nTo start while the store is down, set holdfast.connect-lazily=true."
                                        : ""),
                        cause);
            }
        }
        return null;
    }
}
