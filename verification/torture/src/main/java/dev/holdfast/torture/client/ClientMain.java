package dev.holdfast.torture.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import dev.holdfast.Holdfast;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.Journal;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;

/**
 * A client JVM. It prints {@code ready} once it works; after a line of input, {@code finished} once every worker has had
 * one more lease; and after another, {@code closed}. Before those two, it takes any orders for {@link MemoryPressure}.
 */
public final class ClientMain {
    private static final int THREAD_CHECKS = 200;
    private static final Duration FINISH_BEFORE_DUMP = Duration.ofSeconds(40);

    private ClientMain() {}

    /** The arguments: directory, client, restarts, seed, lease in milliseconds, URI, the fenced database's URL, workloads. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path directory = Path.of(arguments[0]);
        int client = Integer.parseInt(arguments[1]);
        int restarts = Integer.parseInt(arguments[2]);
        Random seeds = new Random(Long.parseLong(arguments[3]) + 1_000_003L * client + 7919L * restarts);
        Duration lease = Duration.ofMillis(Long.parseLong(arguments[4]));
        System.setErr(new PrintStream(
                new FileOutputStream(
                        directory.resolve("client-" + client + ".log").toFile(), true),
                true,
                UTF_8));
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));

        Journal journal = new Journal(directory, client, restarts);
        // Loading the JDBC drivers starts threads of theirs, which last as long as the JVM.
        var unusedDrivers = DriverManager.getDrivers();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        ClientContext context = new ClientContext(
                connect(arguments[5], client, lease), new FencedStock(arguments[6]), journal, directory, client, lease);
        List<Thread> workers = new ArrayList<>();
        for (String word : List.of(arguments).subList(7, arguments.length)) {
            Workload workload = Workload.valueOf(word);
            for (int i = 0; i < workload.threads(); i++) {
                String name = "c" + client + "." + restarts + "/" + word.toLowerCase(Locale.ROOT) + "-" + i;
                Worker worker = new Worker(context, name, seeds.nextLong());
                workers.add(new Thread(() -> worker.run(workload), name));
            }
        }
        workers.forEach(Thread::start);
        System.out.println("ready");

        obeyUntilNextStage(orders);
        context.finishing = true;
        awaitEnd(workers);
        System.out.println("finished");

        orders.readLine();
        context.holdfast.close();
        context.stock.close();
        journal.add(Event.RESIDUE, threadsLeft(before));
        System.out.println("closed");
        orders.readLine();
    }

    private static void obeyUntilNextStage(BufferedReader orders) throws IOException, InterruptedException {
        for (String order = orders.readLine();
                order != null && order.startsWith(MemoryPressure.ORDER);
                order = orders.readLine()) {
            List<String> words = Splitter.on(' ').splitToList(order);
            MemoryPressure.apply(Long.parseLong(words.get(1)), Long.parseLong(words.get(2)));
            System.out.println(MemoryPressure.ANSWER);
        }
    }

    /** Logs where the threads stand if a worker takes long, because the conductor is about to call it stuck. */
    private static void awaitEnd(List<Thread> workers) throws InterruptedException {
        long end = System.nanoTime() + FINISH_BEFORE_DUMP.toNanos();
        for (Thread worker : workers) {
            NANOSECONDS.timedJoin(worker, end - System.nanoTime());
        }
        if (workers.stream().anyMatch(Thread::isAlive)) {
            Thread.getAllStackTraces()
                    .forEach((thread, stack) -> System.err.println(
                            thread + "\n\tat " + Joiner.on("\n\tat ").join(stack)));
        }
        for (Thread worker : workers) {
            worker.join();
        }
    }

    /** A client that is restarted may come up in the middle of another fault. */
    private static Holdfast connect(String uri, int client, Duration lease) throws InterruptedException {
        while (true) {
            try {
                return Holdfast.builder()
                        .uri(uri)
                        .clientName("client-" + client)
                        .leaseTime(lease)
                        .build();
            } catch (StoreUnavailableException e) {
                e.printStackTrace();
                Thread.sleep(500);
            }
        }
    }

    private static List<String> threadsLeft(Set<Thread> before) throws InterruptedException {
        for (int check = 1; ; check++) {
            List<String> left = Sets.difference(Thread.getAllStackTraces().keySet(), before).stream()
                    // PostgreSQL's driver starts one cleaner for the JVM, with its first connection.
                    .filter(thread -> !thread.getName().equals("Cleaner-0"))
                    .map(thread -> "thread " + thread.getName())
                    .toList();
            if (left.isEmpty() || check == THREAD_CHECKS) {
                return left;
            }
            Thread.sleep(100);
        }
    }
}
