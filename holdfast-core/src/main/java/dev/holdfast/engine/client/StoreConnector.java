package dev.holdfast.engine.client;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.support.StoreLink;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Threads;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a client's store. If the client may do without for a while, it keeps trying in the background. */
final class StoreConnector {
    private static final Logger log = LoggerFactory.getLogger(StoreConnector.class);
    private static final long PAUSE_MILLIS = 1000;

    private final StoreLink link;
    private final Supplier<Store> opener;

    /** The thread that keeps trying, if there is one. Guarded by this object's monitor. */
    private @Nullable Thread trying;

    StoreConnector(StoreLink link, Supplier<Store> opener) {
        this.link = link;
        this.opener = opener;
    }

    /** Connects, or throws. */
    void connect() {
        link.connect(opener.get());
    }

    /** Connects, and throws only if the store refuses. If it is unreachable, the attempts go on in the background. */
    synchronized void connectLazily() {
        try {
            connect();
        } catch (StoreUnavailableException down) {
            log.warn("Locks are unavailable until the store can be reached: {}", down.getMessage());
            link.disconnect(String.valueOf(down.getMessage()));
            trying = new Threads("connector").newThread(this::keepTrying);
            trying.start();
        }
    }

    /** Closes the store, and stops trying to open it. */
    void disconnect(String why) {
        Thread stopped;
        synchronized (this) {
            stopped = trying;
            trying = null;
        }
        link.disconnect(why);
        if (stopped != null) {
            LockSupport.unpark(stopped);
            Threads.join(stopped);
        }
    }

    private void keepTrying() {
        while (true) {
            LockSupport.parkNanos(PAUSE_MILLIS * Scheduler.MILLI);
            if (!ifWanted(() -> {})) {
                return;
            }
            try {
                Store opened = opener.get();
                if (ifWanted(() -> link.connect(opened))) {
                    log.info("The store has been reached, and locks are available");
                } else {
                    opened.close();
                }
                return;
            } catch (RuntimeException | Error e) {
                // Even a refused password may be a passing state of a server that is starting.
                ifWanted(() -> link.disconnect(String.valueOf(e.getMessage())));
            }
        }
    }

    private synchronized boolean ifWanted(Runnable change) {
        boolean wanted = trying == Thread.currentThread();
        if (wanted) {
            change.run();
        }
        return wanted;
    }
}
