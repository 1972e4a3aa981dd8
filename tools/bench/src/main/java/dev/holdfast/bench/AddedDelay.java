package dev.holdfast.bench;

import dev.holdfast.bench.report.Units;
import dev.holdfast.testkit.redis.RedisConnection;
import java.io.IOException;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/** A {@link DelayProxy} that is set by measurement to add 1 ms, its own cost included, and an account of how well it did. */
final class AddedDelay implements AutoCloseable {
    private static final long WANTED_NANOS = 1_000_000;
    private static final int PINGS = 301;

    private final DoubleSummaryStatistics underLoad = new DoubleSummaryStatistics();
    private final DelayProxy proxy;
    private final double idleMicros;
    private final double idleLatenessMicros;

    AddedDelay(int redisPort) throws IOException {
        proxy = new DelayProxy(redisPort);
        try (RedisConnection direct = new RedisConnection(redisPort);
                RedisConnection delayed = new RedisConnection(proxy.port())) {
            // With no delay yet, to have the proxy compiled before it is timed.
            medianPing(delayed, 5_000);
            long hold = WANTED_NANOS;
            for (int i = 0; i < 3; i++) {
                proxy.holdFor(hold);
                hold = Math.max(0, hold + WANTED_NANOS - (medianPing(delayed, PINGS) - medianPing(direct, PINGS)));
            }
            proxy.holdFor(hold);
            proxy.takeLatenessMicros();
            idleMicros = (medianPing(delayed, PINGS) - medianPing(direct, PINGS)) / 1e3;
            idleLatenessMicros = proxy.takeLatenessMicros();
        }
    }

    String uri() {
        return proxy.uri();
    }

    /** Notes how late the proxy was in the window that has just ended, when it had to compete for a core. */
    void windowEnded() {
        underLoad.accept(proxy.takeLatenessMicros());
    }

    String describe() {
        double onTime = idleMicros - idleLatenessMicros;
        return Units.micros(idleMicros) + " by PING when idle; by the proxy's clock, "
                + Units.micros(onTime + underLoad.getAverage()) + " under load and "
                + Units.micros(onTime + underLoad.getMax()) + " in the worst window";
    }

    private static long medianPing(RedisConnection connection, int count) {
        long[] nanos = new long[count];
        for (int i = 0; i < count; i++) {
            long start = System.nanoTime();
            connection.command("PING");
            nanos[i] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        return nanos[count / 2];
    }

    @Override
    public void close() {
        proxy.close();
    }
}
