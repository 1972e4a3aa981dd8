package dev.holdfast.testkit.format;

import dev.holdfast.LockMode;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each store's fixture of format 1 means. The fixtures are frozen, and so are these values. */
public final class VersionOne {
    /** The id of the client that has all the grants. */
    public static final String HOLDER = "0123456789abcdef0123";
    /** The id of the client that has the places in the queue. */
    public static final String WAITER = "fedcba9876543210fedc";
    /** Who has most of the grants. */
    public static final Claimant SHOP = new Claimant(new Claimant.Origin("shop", "box-1", 4711), "main", null);

    static final Instant TICK = Instant.parse("2026-01-01T00:00:00Z");
    static final Claimant ODD = new Claimant(new Claimant.Origin("shop|1", "höst", 42), "pool 100%\n", "o'wner");
    static final Claimant RUNNER = new Claimant(SHOP.origin(), "cron", "job tick 1767225600000");

    /** The names whose grants were handed on inside the client, so that their records name a token outright. */
    static final List<String> HANDED_ON = List.of("handed-on", "job:running");

    static final List<Request> GRANTS = List.of(
            grant(1, "exclusive", SHOP, Share.EXCLUSIVE, 0, null),
            grant(2, "spare", SHOP, Share.EXCLUSIVE, 7, null),
            grant(3, "handed-on", ODD, Share.EXCLUSIVE, 0, null),
            grant(4, "readers", SHOP, Share.READ, 0, null),
            grant(5, "readers", ODD, Share.READ, 0, null),
            grant(6, "permits", SHOP, permits(2, 5), 0, null),
            grant(7, "permits", ODD, permits(1, 5), 0, null),
            grant(8, "downgraded", SHOP, Share.EXCLUSIVE, 0, null),
            grant(9, "downgraded", SHOP, Share.READ, 0, HOLDER + ":8"),
            grant(10, "queued", SHOP, Share.EXCLUSIVE, 0, null),
            grant(11, "job:running", RUNNER, Share.EXCLUSIVE, 0, null),
            grant(12, "a{b}c", SHOP, Share.EXCLUSIVE, 0, null),
            grant(13, "}", SHOP, Share.EXCLUSIVE, 0, null),
            grant(14, "{open", SHOP, Share.EXCLUSIVE, 0, null),
            grant(15, ".订单 1/ü,%|*~\n", SHOP, Share.EXCLUSIVE, 0, null),
            grant(16, "n".repeat(121), SHOP, Share.EXCLUSIVE, 0, null));

    /** In the order of the queue, which is not that of their ids. */
    static final List<Request> PLACES = List.of(
            new Request("queued", WAITER + ":2", 600_000, ODD, Share.EXCLUSIVE, true),
            new Request("queued", WAITER + ":1", 600_000, SHOP, Share.READ, true));

    /** Two threads of the holder, each waiting for the other's lock. */
    static final String NOTICE = """
            1|3|0
            20|spare||shop%7cbox-1%7c4711%7cmain%7c|x|1767225600000|exclusive|0123456789abcdef0123:1:1|x
            21|exclusive||shop%7cbox-1%7c4711%7cpool 100%2525%7c|r|1767225600001|spare|0123456789abcdef0123:2:2|x""";

    private VersionOne() {}

    static Share permits(int permits, int size) {
        return new Share(LockMode.PERMITS, permits, size);
    }

    private static Request grant(
            int number, String name, Claimant who, Share share, int spare, @Nullable String beside) {
        return new Request(name, HOLDER + ":" + number, 600_000, who, share, false, 0, spare, beside, null);
    }
}
