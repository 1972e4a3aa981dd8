package dev.holdfast.spring.test;

import dev.holdfast.Admin;
import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.memory.MemoryControl;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;

/**
 * A client on a memory store that can be put back to its first state. It cannot be swapped for a new one, because beans
 * keep the locks that they got from it.
 */
final class ResettableClient {
    private static final Instant LAST_TICK = Instant.parse("2199-12-31T00:00:00Z");
    private static final Duration SHORTEST_MEMORY = Duration.ofSeconds(1);

    private final Holdfast client;

    /** No listing shows the record of a job or the holds of a thread, so the proxy notes their names. */
    private final Set<String> jobs = ConcurrentHashMap.newKeySet();

    private final Set<String> threadLocks = ConcurrentHashMap.newKeySet();

    ResettableClient(Holdfast client) {
        this.client = client;
    }

    Object proxy() {
        ProxyFactory proxy = new ProxyFactory(client);
        proxy.addAdvice((MethodInterceptor) call -> {
            Object view = call.proceed();
            if (view instanceof Job job) {
                jobs.add(job.name());
            } else if (view instanceof DistributedLock lock) {
                threadLocks.add(lock.name());
            } else if (view instanceof DistributedReadWriteLock lock) {
                threadLocks.add(lock.writeLock().name());
            }
            return view;
        });
        return proxy.getProxy();
    }

    void reset() {
        EngineAccess engine = (EngineAccess) client;
        if (engine.connectedStore().isEmpty()) {
            // The test has closed the client or stopped the context.
            return;
        }
        MemoryControl.of(client).setReachable(true);
        engine.disconnect();
        engine.reconnect();

        MemoryControl store = MemoryControl.of(client);
        for (Optional<String> cursor = Optional.of(""); cursor.isPresent(); ) {
            Admin.Page page = client.admin().list("*", 1000, cursor.get());
            page.locks().forEach(lock -> store.forceRelease(lock.name()));
            cursor = page.next();
        }
        for (String name : threadLocks) {
            // A thread that has asked about its lost lease may take a new one without unlocking.
            DistributedReadWriteLock lock = client.getReadWriteLock(name);
            var unused = lock.writeLock().getHoldCount() + lock.readLock().getHoldCount();
        }
        // A run replaces a job's record, and this one's expires at once.
        jobs.forEach(name -> client.getJob(name).rememberingFor(SHORTEST_MEMORY).run(LAST_TICK, lease -> {}));
        if (!jobs.isEmpty()) {
            store.advance(SHORTEST_MEMORY);
        }
    }
}
