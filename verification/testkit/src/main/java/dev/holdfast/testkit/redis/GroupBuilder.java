package dev.holdfast.testkit.redis;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The settings that both kinds of {@link RedisGroup} have. */
public abstract class GroupBuilder<B extends GroupBuilder<B>> {
    final List<String> nodeSettings = new ArrayList<>();
    int replicas;
    String password = "";
    boolean tls;
    boolean partitionable;
    Duration downAfter = Duration.ofSeconds(3);

    GroupBuilder(int replicas) {
        this.replicas = replicas;
    }

    /** Sets how many replicas each master has. */
    public B replicas(int count) {
        replicas = count;
        return self();
    }

    /** Sets the password of the default user on the nodes that hold data. */
    public B password(String password) {
        this.password = password;
        return self();
    }

    /** Has every server speak only TLS, also to the others. */
    public B tls() {
        tls = true;
        return self();
    }

    /** Has the servers reach each node through a proxy, so that {@link RedisGroup#isolate} works. Not with TLS. */
    public B partitionable() {
        partitionable = true;
        return self();
    }

    /** Sets how long a master may be silent before it is replaced: 3 s, which a busy machine seldom reaches. */
    public B downAfter(Duration silence) {
        downAfter = silence;
        return self();
    }

    /** Adds settings for the nodes that hold data, as for {@link RedisServer#start}. */
    public B nodeSettings(String... arguments) {
        nodeSettings.addAll(List.of(arguments));
        return self();
    }

    abstract B self();
}
