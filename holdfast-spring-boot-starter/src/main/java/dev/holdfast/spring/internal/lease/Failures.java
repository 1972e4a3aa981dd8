package dev.holdfast.spring.internal.lease;

import dev.holdfast.LeaseLostException;
import dev.holdfast.util.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.ReflectionUtils;

/** Brings failures to the caller as themselves. */
public final class Failures {
    private static final Logger log = LoggerFactory.getLogger("dev.holdfast.spring.WithLock");

    private Failures() {}

    /** Waits whatever the interrupt status. */
    public static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            ReflectionUtils.rethrowRuntimeException(Futures.unwrap(e));
            throw e;
        }
    }

    /** Keeps the method's own failure primary, with that of the release attached. */
    static Throwable primary(Throwable own, @Nullable Throwable ofRelease) {
        Throwable primary = Futures.unwrap(own);
        if (ofRelease != null && !(primary instanceof LeaseLostException)) {
            primary.addSuppressed(Futures.unwrap(ofRelease));
        }
        return primary;
    }

    /** For a release that has no caller left to tell. */
    public static CompletableFuture<Void> logged(CompletableFuture<Void> release) {
        return release.exceptionally(failure -> {
            log(Futures.unwrap(failure));
            return null;
        });
    }

    /** The client has already logged a loss. */
    static void log(Throwable ofRelease) {
        if (!(ofRelease instanceof LeaseLostException)) {
            log.error("A lock could not be released", ofRelease);
        }
    }
}
