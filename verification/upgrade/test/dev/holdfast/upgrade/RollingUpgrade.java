package dev.holdfast.upgrade;

import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import java.util.List;
import java.util.concurrent.Callable;

/** Runs every check on Redis and on ZooKeeper, with and without the new options, and exits with 1 if one fails. */
public final class RollingUpgrade {
    private static final List<String> REDIS_OPTIONS = List.of("", "handoff=direct&release=background&history=1h");
    private static final List<String> ZOOKEEPER_OPTIONS = List.of("", "release=background");

    private final Instance.Version release;
    private final Instance.Version present;
    private int failures;

    private RollingUpgrade(String oldClassPath, String newClassPath) {
        release = new Instance.Version("old", oldClassPath, Client.class);
        present = new Instance.Version("new", newClassPath, NewClient.class);
    }

    /** The arguments are the class paths of the old clients and of the new ones. */
    public static void main(String[] arguments) {
        RollingUpgrade upgrade = new RollingUpgrade(arguments[0], arguments[1]);
        upgrade.checkAll();
        System.out.println(
                upgrade.failures == 0
                        ? "Old and new clients work together."
                        : upgrade.failures + " checks of the rolling upgrade FAILED.");
        System.exit(upgrade.failures == 0 ? 0 : 1);
    }

    private void checkAll() {
        for (String options : REDIS_OPTIONS) {
            try (RedisServer redis = RedisServer.start()) {
                checkStore("Redis", redis.uri(), options);
            }
        }
        for (String options : ZOOKEEPER_OPTIONS) {
            try (ZooKeeperEnsemble zooKeeper = ZooKeeperEnsemble.start(1)) {
                checkStore("ZooKeeper", zooKeeper.uri(), options);
            }
        }
        System.out.println("The control, in which the new clients have another prefix:");
        try (RedisServer redis = RedisServer.start();
                Fleet fleet = new Fleet(release, present, redis.uri(), "prefix=other:")) {
            check(fleet, "the check of exclusion objects", new LoadChecks(fleet)::overlapsAreFound);
        }
    }

    private void checkStore(String store, String uri, String options) {
        System.out.println(store + (options.isEmpty() ? ":" : ", with " + options + " on the new clients:"));
        try (Fleet fleet = new Fleet(release, present, uri, options)) {
            check(
                    fleet,
                    "under load, holds exclude each other, tokens rise and no worker starves",
                    new LoadChecks(fleet)::upgradeAndRollBack);
        }
        try (Fleet fleet = new Fleet(release, present, uri, options)) {
            checkPairs(fleet);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private void checkPairs(Fleet fleet) throws InterruptedException {
        Instance old = fleet.startOld();
        Instance upgraded = fleet.startNew();
        List<PairChecks> pairs = List.of(new PairChecks(old, upgraded), new PairChecks(upgraded, old));
        check(fleet, "a lease that is handed over is renewed", pairs, PairChecks::renewalAndHandOff);
        check(fleet, "a revoked holder is told why", pairs, PairChecks::revocation);
        check(fleet, "a job runs once, whether it succeeds, fails or races", pairs, PairChecks::jobs);

        FeatureChecks features = new FeatureChecks(fleet, old, upgraded);
        if (fleet.keepsHistory()) {
            check(fleet, "the history is kept, and does not show as locks", features::history);
        }
        check(fleet, "a name that closeAfter keeps is respected, also after its client has gone", features::closeAfter);
        check(fleet, "a job that is reopened or forgotten runs on an old client", features::jobRecords);

        // Last, because it kills both instances.
        check(
                fleet,
                "a killed holder is succeeded, and its tick is not run again",
                List.of(pairs.get(0), new PairChecks(upgraded, fleet.startOld())),
                PairChecks::crash);
    }

    private void check(Fleet fleet, String claim, List<PairChecks> pairs, PairCheck check) {
        check(fleet, claim, () -> {
            for (PairChecks pair : pairs) {
                check.run(pair);
            }
            return "";
        });
    }

    private void check(Fleet fleet, String claim, Callable<String> check) {
        try {
            String figures = check.call();
            System.out.println("      ok  " + claim + (figures.isEmpty() ? "" : ": " + figures));
        } catch (Exception | AssertionError e) {
            failures++;
            System.out.println("  FAILED  " + claim + fleet.logs());
            e.printStackTrace(System.out);
        }
    }

    private interface PairCheck {
        void run(PairChecks pair) throws InterruptedException;
    }
}
