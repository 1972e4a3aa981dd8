package dev.holdfast.redis;

import io.lettuce.core.protocol.AsyncCommand;
import java.util.List;

/** Turns operations into a call of the script that suits the server. */
final class Encoder {
    private final Script script;
    private final boolean sharded;

    Encoder(RedisSettings settings, Keys keys, boolean sharded) {
        this.script = new Script(settings, keys);
        this.sharded = sharded;
    }

    /** Tells whether one call may touch only one slot. */
    boolean isSharded() {
        return sharded;
    }

    AsyncCommand<String, String, List<Object>> call(List<Operation<?>> operations, boolean withSource) {
        return script.call(operations, withSource);
    }
}
