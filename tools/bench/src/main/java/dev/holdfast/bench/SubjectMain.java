package dev.holdfast.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import dev.holdfast.bench.driver.CycleRun;
import dev.holdfast.bench.driver.ExclusionViolation;
import dev.holdfast.bench.driver.HoldRun;
import dev.holdfast.bench.driver.PostgresProbe;
import dev.holdfast.bench.driver.QueueRun;
import dev.holdfast.bench.driver.RedisProbe;
import dev.holdfast.bench.driver.ServerProbe;
import dev.holdfast.bench.result.KeyValueLine;
import dev.holdfast.bench.result.QueueResult;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;

/** The JVM of one subject. It answers each order from {@link SubjectJvm} with one line, and is idle in between. */
public final class SubjectMain {
    static final String REPLY = "reply: ";
    /** One tick of the system's account. */
    private static final long IDLE_CPU_NANOS = 10_000_000;

    private SubjectMain() {}

    /** Takes the subject, and the port of Redis itself or the process id of ZooKeeper. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Subject subject = Subject.valueOf(arguments[0]);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String order = orders.readLine(); order != null && !order.equals("exit"); order = orders.readLine()) {
            KeyValueLine reply;
            try {
                reply = obey(KeyValueLine.parse(order), subject, Integer.parseInt(arguments[1]));
            } catch (RuntimeException e) {
                e.printStackTrace(System.err);
                reply = new KeyValueLine(e instanceof ExclusionViolation ? "violation" : "failure").with("why", e);
            }
            settle();
            System.out.println(REPLY + reply);
        }
        // A library may have left a thread that is no daemon.
        System.exit(0);
    }

    private static KeyValueLine obey(KeyValueLine order, Subject subject, int server) throws InterruptedException {
        return switch (order.kind()) {
            case "cycles" -> {
                if (subject.usesSql()) {
                    yield cycles(order, subject, new PostgresProbe(order.text("uri"))::cpuSeconds);
                }
                if (subject.usesZooKeeper()) {
                    yield cycles(order, subject, () -> cpuSeconds(server));
                }
                try (RedisProbe redis = new RedisProbe(server)) {
                    yield cycles(order, subject, redis::cpuSeconds);
                }
            }
            case "hold" -> {
                Duration lease = order.duration("lease");
                try (RedisProbe redis = new RedisProbe(server)) {
                    ServerProbe probe = subject.usesSql() ? new PostgresProbe(order.text("uri")) : redis;
                    yield HoldRun.measure(
                                    subject.holdingClient(order.text("uri"), lease),
                                    probe,
                                    order.integer("locks"),
                                    lease)
                            .toLine();
                }
            }
            case "queue" -> {
                try (RedisProbe redis = new RedisProbe(server)) {
                    QueueResult.Kind kind = QueueResult.Kind.valueOf(order.text("kind"));
                    yield QueueRun.measure(order.text("uri"), redis, kind, order.integer("waiters"))
                            .toLine();
                }
            }
            case "describe" -> new KeyValueLine("jvm").with("text", describe());
            default -> throw new IllegalArgumentException("Unknown order: " + order);
        };
    }

    private static KeyValueLine cycles(KeyValueLine order, Subject subject, DoubleSupplier serverCpu)
            throws InterruptedException {
        String uri = order.text("uri");
        return new CycleRun(Workload.valueOf(order.text("workload")), () -> subject.connect(uri), serverCpu)
                .measure(order.duration("lead_in"), order.duration("window"))
                .toLine();
    }

    private static double cpuSeconds(long pid) {
        Duration used = ProcessHandle.of(pid)
                .flatMap(process -> process.info().totalCpuDuration())
                .orElse(Duration.ZERO);
        return used.toNanos() / 1e9;
    }

    /** Gives the compiler and the collector a second at most to finish, so that they do not run in a peer's window. */
    private static void settle() throws InterruptedException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        for (int i = 0; i < 20; i++) {
            long before = system.getProcessCpuTime();
            Thread.sleep(50);
            if (system.getProcessCpuTime() - before <= IDLE_CPU_NANOS) {
                return;
            }
        }
    }

    private static String describe() {
        String collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .map(GarbageCollectorMXBean::getName)
                .collect(Collectors.joining(", "));
        return System.getProperty("java.vm.name") + " " + Runtime.version() + "; " + collectors;
    }
}
