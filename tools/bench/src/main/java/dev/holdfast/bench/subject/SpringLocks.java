package dev.holdfast.bench.subject;

import java.net.URI;
import java.util.concurrent.locks.Lock;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Spring Integration's registry. Giving it a scheduler is what turns renewal on. */
final class SpringLocks implements LockClient {
    private final ThreadPoolTaskScheduler renewals = new ThreadPoolTaskScheduler();
    private final LettuceConnectionFactory connections;
    private final RedisLockRegistry registry;

    private SpringLocks(String uri, RedisLockType type) {
        URI address = URI.create(uri);
        connections = new LettuceConnectionFactory(address.getHost(), address.getPort());
        // The other subjects connect before the clock starts too.
        connections.setEagerInitialization(true);
        connections.afterPropertiesSet();
        renewals.initialize();
        registry = new RedisLockRegistry(connections, "spring");
        registry.setRedisLockType(type);
        registry.setRenewalTaskScheduler(renewals);
    }

    static SpringLocks spin(String uri) {
        return new SpringLocks(uri, RedisLockType.SPIN_LOCK);
    }

    static SpringLocks pubSub(String uri) {
        return new SpringLocks(uri, RedisLockType.PUB_SUB_LOCK);
    }

    @Override
    public NamedLock getLock(String name) {
        Lock lock = registry.obtain(name);
        return NamedLock.of(lock::lock, lock::unlock);
    }

    @Override
    public void close() {
        registry.destroy();
        renewals.shutdown();
        connections.destroy();
    }
}
