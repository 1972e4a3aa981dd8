package dev.holdfast.redis.topology;

import static java.time.Duration.ofSeconds;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import org.junit.jupiter.api.Test;

class SentinelTest extends FailoverScenario<SentinelGroup> {

    @Override
    SentinelGroup start() {
        return SentinelGroup.builder()
                .password("data-pw")
                .sentinelPassword("watch-pw")
                .start();
    }

    @Override
    void promoteReplica() {
        group.failover();
    }

    @Override
    void replaceDeadMaster() {
        group.awaitMasterOtherThan(group.killMaster());
    }

    @Override
    String extraRules() {
        return Acl.toAddFor("Sentinel, on the master");
    }

    @Test
    void aFrozenSentinelDoesNotHoldUpAClientThatStarts() {
        group.sentinels().get(0).freeze();

        // It would run into the test's own limit if it waited for that one.
        take(with("timeout=600s", ofSeconds(30))).close();
    }

    @Test
    void locksWorkWhileEverySentinelIsDown() {
        Holdfast a = withLongLease();
        Lease lease = take(a);
        group.sentinels().forEach(RedisServer::stop);

        awaitRenewal(lease);
        lease.close();
        take(a).close();
        fails(group.uri(), StoreUnavailableException.class, "The Sentinel at", "refused the connection");
    }

    @Test
    void eachMistakeHasAMessageOfItsOwn() {
        String uri = group.uri();
        fails(uri.replace("master=locks", "master=other"), ConfigurationException.class, "no master named \"other\"");
        fails(uri.replace("watch-pw", "wrong"), ConfigurationException.class, "The Sentinel at", "sentinelPassword");
        fails(uri.replace("&sentinelPassword=watch-pw", ""), ConfigurationException.class, "?sentinelPassword=");
        fails(uri.replace("data-pw", "wrong"), ConfigurationException.class, "Redis at", "rejected the user name");
        fails(
                "redis-sentinel://" + group.master() + "?master=locks&sentinelPassword=data-pw",
                ConfigurationException.class,
                "is not a Sentinel");
        fails("redis://:watch-pw@" + group.sentinels().get(0), ConfigurationException.class, "use redis-sentinel://");
    }
}
