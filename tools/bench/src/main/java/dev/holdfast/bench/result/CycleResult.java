package dev.holdfast.bench.result;

/**
 * One window of cycles.
 *
 * @param busy the part of the time in which a worker slept under the lock
 * @param share the cycles of the least-served client, as a fraction of an equal share
 * @param stuck how many workers were still in a cycle long after the window had closed
 * @param compileMillis how long the JIT compiler worked in the window, which is a sign of too short a warm-up
 */
public record CycleResult(
        double rate,
        double busy,
        double p50Micros,
        double p99Micros,
        double maxMicros,
        double redisMicros,
        double share,
        int stuck,
        double compileMillis) {

    public static CycleResult from(KeyValueLine line) {
        return new CycleResult(
                line.number("rate"),
                line.number("busy"),
                line.number("p50_us"),
                line.number("p99_us"),
                line.number("max_us"),
                line.number("redis_us"),
                line.number("share"),
                line.integer("stuck"),
                line.number("jit_ms"));
    }

    public KeyValueLine toLine() {
        return new KeyValueLine("sample")
                .with("rate", rate)
                .with("busy", busy)
                .with("p50_us", p50Micros)
                .with("p99_us", p99Micros)
                .with("max_us", maxMicros)
                .with("redis_us", redisMicros)
                .with("share", share)
                .with("stuck", stuck)
                .with("jit_ms", compileMillis);
    }
}
