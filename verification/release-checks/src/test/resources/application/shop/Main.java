package shop;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.micrometer.HoldfastMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;

public final class Main {
    private static final Duration WAIT_LIMIT = Duration.ofMinutes(1);

    public static void main(String[] arguments) throws Exception {
        System.out.println(Holdfast.class.getModule());
        try (Holdfast holdfast = Holdfast.connect(arguments[0]);
                Holdfast rival = Holdfast.connect(arguments[0])) {
            MeterRegistry meters = new SimpleMeterRegistry();
            HoldfastMetrics.of(meters).attachTo(holdfast);
            long first;
            try (Lease lease = holdfast.getMutex("stock").acquire(WAIT_LIMIT)) {
                first = lease.token();
                System.out.println("a rival is refused: " + !rival.getLock("stock").tryLock());
                System.out.println("holders: " + rival.admin().inspect("stock").holders().size());
                System.out.println("held, by the meter: " + meters.get("holdfast.held").gauge().value());
            }
            try (Lease lease = rival.getMutex("stock").acquire(WAIT_LIMIT)) {
                System.out.println("tokens rise: " + (lease.token() > first));
            }
        }
        try (Holdfast memory = Holdfast.connect("memory:")) {
            System.out.println("memory: " + memory.getLock("stock").tryLock());
        }
        for (String name : List.of(
                "dev.holdfast.engine.client.ClientBuilder",
                "dev.holdfast.memory.store.MemoryStoreProvider",
                "dev.holdfast.redis.store.RedisStoreProvider")) {
            try {
                Class.forName(name).getConstructor().newInstance();
                System.out.println(name + " is open");
            } catch (IllegalAccessException e) {
                System.out.println(name + " is hidden");
            }
        }
    }
}
