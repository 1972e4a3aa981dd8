package dev.holdfast.bench.subject;

import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** The least that a Redis lock can do, on one Lettuce connection: no waiting, renewal, re-entry or token. */
final class MinimalRedisLock implements LockClient {
    private static final SetArgs IF_FREE = SetArgs.Builder.nx().px(30_000);
    private static final String CHECKED_DELETE = """
            if redis.call('GET', KEYS[1]) == ARGV[1] then
              return redis.call('DEL', KEYS[1])
            end
            return 0
            """;

    private final String id = UUID.randomUUID() + ":";
    private final AtomicLong grants = new AtomicLong();
    private final RedisClient client;
    private final RedisCommands<String, String> redis;
    private final String checkedDelete;

    MinimalRedisLock(String uri) {
        client = RedisClient.create(uri);
        redis = client.connect().sync();
        checkedDelete = redis.scriptLoad(CHECKED_DELETE);
    }

    @Override
    public NamedLock getLock(String name) {
        String owner = id + grants.incrementAndGet();
        return NamedLock.of(() -> lock(name, owner), () -> unlock(name, owner));
    }

    private void lock(String name, String owner) {
        if (redis.set(name, owner, IF_FREE) == null) {
            throw new IllegalStateException(name + " is busy, and the floor cannot wait");
        }
    }

    private void unlock(String name, String owner) {
        Long deleted = redis.evalsha(checkedDelete, ScriptOutputType.INTEGER, new String[] {name}, owner);
        if (deleted != 1) {
            throw new IllegalStateException(name + " was no longer held");
        }
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
