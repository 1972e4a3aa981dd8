package dev.holdfast.testkit.redis;

import dev.holdfast.testkit.net.Sockets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A master, its replicas and the Sentinels that watch them. By default one replica and three Sentinels. */
public final class SentinelGroup extends RedisGroup {
    /** The name under which the Sentinels know the master. */
    public static final String MASTER_NAME = "locks";

    private final List<RedisServer> sentinels = new CopyOnWriteArrayList<>();
    private final String sentinelPassword;

    private SentinelGroup(Builder builder) {
        super(builder);
        sentinelPassword = builder.sentinelPassword;
    }

    /** Starts a group with the default settings. */
    public static SentinelGroup start() {
        return builder().start();
    }

    /** Prepares a group with other settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns {@code redis-sentinel://…?master=locks}, to which more parameters are added with {@code &}. */
    @Override
    public String uri() {
        return uri("sentinel", sentinels, "master", MASTER_NAME, "sentinelPassword", sentinelPassword);
    }

    /** Returns the Sentinels as {@code host:port,host:port}, for a URI of the test's own. */
    public String addresses() {
        return addresses(sentinels);
    }

    /** Returns the Sentinels, running or not. */
    public List<RedisServer> sentinels() {
        return List.copyOf(sentinels);
    }

    /** Returns the node that the first running Sentinel names as master. */
    public RedisServer master() {
        return masterAt(runningSentinels().get(0));
    }

    /** Returns the other nodes, running or not. */
    public List<RedisServer> replicas() {
        RedisServer master = master();
        return nodes().stream().filter(node -> !node.equals(master)).toList();
    }

    /**
     * Has a replica promoted, and returns it once every Sentinel names it. The old master goes on accepting writes for
     * 8 s or more, or until {@link #heal()}.
     */
    public RedisServer failover() {
        await("the Sentinels know each other", this::sentinelsAreAcquainted);
        RedisServer old = master();
        await("a replica is promoted", () -> {
            if (!isFailingOver() && runningSentinels().stream().allMatch(one -> old.equals(masterAt(one)))) {
                runningSentinels().get(0).command("SENTINEL", "FAILOVER", MASTER_NAME);
            }
            return !master().equals(old);
        });
        return awaitMasterOtherThan(old);
    }

    /** Kills the master and returns it, without waiting for the next one. */
    public RedisServer killMaster() {
        await("the Sentinels know each other", this::sentinelsAreAcquainted);
        RedisServer master = master();
        master.stop();
        return master;
    }

    /** Waits until every running Sentinel names the same master, other than this one, and returns it. */
    public RedisServer awaitMasterOtherThan(RedisServer old) {
        await("the Sentinels name a new master", () -> !master().equals(old) && sentinelsAgree());
        return master();
    }

    @Override
    boolean settle() {
        RedisServer master = master();
        if (!sentinelsAreAcquainted()
                || !sentinelsAgree()
                || !sentinels.stream().allMatch(one -> field(one, "flags").equals("master"))
                || !isMaster(master)) {
            return false;
        }
        // The Sentinels would do this too, but take up to 18 s.
        nodes().stream().filter(node -> !node.equals(master) && isMaster(node)).forEach(node -> follow(node, master));
        return nodes().stream().allMatch(node -> node.equals(master) || follows(node, master))
                && master.equals(master());
    }

    private void launch(Builder builder) {
        RedisServer master = startNode();
        for (int i = 0; i < builder.replicas; i++) {
            follow(startNode(), master);
        }
        // A Sentinel learns of replicas when it starts, and then only every 10 s.
        await("the replicas are online", () -> nodes().stream().skip(1).allMatch(node -> follows(node, master)));
        for (int i = 0; i < builder.sentinels; i++) {
            sentinels.add(startProcess(true, sentinelArguments(builder, master)));
        }
        await(
                "the Sentinels know the replicas",
                () -> sentinels.stream()
                        .allMatch(one -> field(one, "num-slaves").equals(Integer.toString(builder.replicas))));
    }

    private List<String> sentinelArguments(Builder builder, RedisServer master) {
        long downAfter = builder.downAfter.toMillis();
        List<String> all = new ArrayList<>(List.of("--sentinel", "monitor", MASTER_NAME, Sockets.HOST));
        all.addAll(List.of(Integer.toString(announcedPort(master)), Integer.toString(builder.sentinels / 2 + 1)));
        all.addAll(List.of("--sentinel", "down-after-milliseconds", MASTER_NAME, Long.toString(downAfter)));
        all.addAll(List.of("--sentinel", "failover-timeout", MASTER_NAME, "4000"));
        if (!builder.password.isEmpty()) {
            all.addAll(List.of("--sentinel", "auth-pass", MASTER_NAME, builder.password));
        }
        if (!sentinelPassword.isEmpty()) {
            all.addAll(List.of("--requirepass", sentinelPassword));
        }
        all.addAll(builder.sentinelSettings);
        return all;
    }

    private void follow(RedisServer replica, RedisServer master) {
        String port = Integer.toString(announcedPort(master));
        replica.command("REPLICAOF", Sockets.HOST, port);
        replica.command("CONFIG", "REWRITE");
    }

    private List<RedisServer> runningSentinels() {
        List<RedisServer> running =
                sentinels.stream().filter(RedisServer::isRunning).toList();
        if (running.isEmpty()) {
            throw new IllegalStateException("No Sentinel is running");
        }
        return running;
    }

    private boolean sentinelsAreAcquainted() {
        List<RedisServer> running = runningSentinels();
        return running.stream()
                .allMatch(one -> Integer.parseInt(field(one, "num-other-sentinels")) >= running.size() - 1);
    }

    private boolean sentinelsAgree() {
        return runningSentinels().stream().map(this::masterAt).distinct().count() == 1;
    }

    private boolean isFailingOver() {
        return runningSentinels().stream().anyMatch(one -> field(one, "flags").contains("failover_in_progress"));
    }

    private RedisServer masterAt(RedisServer sentinel) {
        List<String> address = sentinel.strings("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME);
        return nodeAt(Integer.parseInt(address.get(1)));
    }

    private static String field(RedisServer sentinel, String name) {
        List<String> fields = sentinel.strings("SENTINEL", "MASTER", MASTER_NAME);
        return fields.get(fields.indexOf(name) + 1);
    }

    /** The settings of a group. */
    public static final class Builder extends GroupBuilder<Builder> {
        private final List<String> sentinelSettings = new ArrayList<>();
        private int sentinels = 3;
        private String sentinelPassword = "";

        private Builder() {
            super(1);
        }

        /** Sets how many Sentinels there are. A majority is the quorum. One alone fails over soonest. */
        public Builder sentinels(int count) {
            sentinels = count;
            return this;
        }

        /** Sets the password of the default user on the Sentinels. */
        public Builder sentinelPassword(String password) {
            sentinelPassword = password;
            return this;
        }

        /** Adds settings for the Sentinels, such as {@code "--user", "app", "on", ">secret", "+@all", "&*"}. */
        public Builder sentinelSettings(String... arguments) {
            sentinelSettings.addAll(List.of(arguments));
            return this;
        }

        /** Starts the group, and returns once the Sentinels know every node. */
        public SentinelGroup start() {
            SentinelGroup group = new SentinelGroup(this);
            group.form(() -> group.launch(this));
            return group;
        }

        @Override
        Builder self() {
            return this;
        }
    }
}
