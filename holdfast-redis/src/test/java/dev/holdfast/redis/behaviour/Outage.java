package dev.holdfast.redis.behaviour;

import dev.holdfast.testkit.redis.RedisServer;

/** The two ways in which a Redis is down. */
enum Outage {
    /** It has crashed: connections are refused. */
    STOPPED,
    /** It hangs: connections are accepted and nothing is answered. */
    SILENT;

    void during(RedisServer redis, Runnable test) {
        Runnable begin = this == STOPPED ? redis::stop : redis::freeze;
        Runnable end = this == STOPPED ? redis::restart : redis::thaw;
        begin.run();
        try {
            test.run();
        } finally {
            end.run();
        }
    }
}
