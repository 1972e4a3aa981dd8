package dev.holdfast.bench.subject;

import dev.holdfast.spi.StoreUri;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's {@link InterProcessMutex}, set up as its manual shows. */
final class CuratorLocks implements LockClient {
    private final CuratorFramework curator;

    CuratorLocks(String uri) {
        curator = CuratorFrameworkFactory.newClient(new StoreUri(uri).hosts(), new ExponentialBackoffRetry(1000, 3));
        curator.start();
        // The other subjects connect before the clock starts too.
        unchecked(() -> {
            if (!curator.blockUntilConnected(30, TimeUnit.SECONDS)) {
                curator.close();
                throw new TimeoutException("Curator did not connect");
            }
        });
    }

    @Override
    public NamedLock getLock(String name) {
        InterProcessMutex mutex = new InterProcessMutex(curator, "/curator/" + name);
        return NamedLock.of(() -> unchecked(mutex::acquire), () -> unchecked(mutex::release));
    }

    @Override
    public void close() {
        curator.close();
    }

    private static void unchecked(Call call) {
        try {
            call.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private interface Call {
        void run() throws Exception;
    }
}
