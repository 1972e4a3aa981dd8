package dev.holdfast.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * An application that is compiled against the release, and runs on either version. It reads commands of the form
 * {@code ID VERB NAME [ARGUMENT]}, obeys each on a thread of its own, and answers with a line that starts with the id.
 */
public class Client {
    static final Duration LEASE_TIME = Duration.ofSeconds(3);
    static final int PERMITS = 3;

    final Holdfast holdfast;
    private final Map<String, Lease> leases = new ConcurrentHashMap<>();
    private final Semaphore finish = new Semaphore(0);
    private volatile boolean stopping;

    Client(String uri, String name) {
        holdfast = Holdfast.builder()
                .uri(uri)
                .clientName(name)
                .leaseTime(LEASE_TIME)
                .build();
    }

    public static void main(String[] arguments) throws IOException {
        new Client(arguments[0], arguments[1]).serve();
    }

    final void serve() throws IOException {
        System.out.println(
                "ready " + Holdfast.class.getProtectionDomain().getCodeSource().getLocation());
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            List<String> words = List.of(line.split(" ", -1));
            new Thread(() -> System.out.println(words.get(0) + " " + answer(words))).start();
        }
    }

    private String answer(List<String> words) {
        try {
            return String.valueOf(obey(words.get(1), words.get(2), words.size() > 3 ? words.get(3) : ""));
        } catch (Exception | LinkageError e) {
            e.printStackTrace();
            return "threw " + e;
        }
    }

    Object obey(String verb, String name, String argument) throws Exception {
        return switch (verb) {
            case "acquire" -> keep(holdfast.getMutex(name).acquire());
            case "try" -> holdfast.getMutex(name).tryAcquire().map(this::keep).orElse("busy");
            case "release" -> {
                lease(name).close();
                yield "done";
            }
            case "await-loss" -> {
                CompletableFuture<String> loss = new CompletableFuture<>();
                lease(name)
                        .onLost(news -> loss.complete(
                                news.reason() + " " + news.explanation().orElse("")));
                yield loss.get();
            }
            case "holder" -> holder(name).flatMap(LockHolder::clientName).orElse("nobody");
            case "waiters" -> holdfast.admin().inspect(name).waiters().size();
            case "list" ->
                holdfast.admin().list(name, 1000).locks().stream()
                        .map(lock -> lock.name())
                        .distinct()
                        .sorted()
                        .toList();
            case "revoke" ->
                holdfast.admin()
                        .revoke(name, holder(name).flatMap(LockHolder::leaseId).orElseThrow(), argument);
            case "job" -> runJob(name, argument, lease -> {});
            case "slow-job" ->
                runJob(name, argument, lease -> {
                    System.out.println("running " + name);
                    finish.acquire();
                });
            case "failing-job" ->
                runJob(name, argument, lease -> {
                    throw new IOException("The task has failed");
                });
            case "finish" -> {
                finish.release();
                yield "done";
            }
            case "work" -> work(name, argument);
            case "stop" -> stopping = true;
            case "close" -> {
                holdfast.close();
                yield "done";
            }
            default -> throw new IllegalArgumentException(verb);
        };
    }

    final Lease lease(String name) {
        return leases.get(name);
    }

    private String keep(Lease lease) {
        leases.put(lease.name(), lease);
        return Long.toString(lease.token());
    }

    private Optional<LockHolder> holder(String name) {
        return holdfast.getMutex(name).holder();
    }

    private Object runJob(String name, String tick, Leasable.Action<Exception> task) throws Exception {
        return holdfast.getJob(name).run(Instant.ofEpochSecond(Long.parseLong(tick)), task);
    }

    /** Takes a name again and again until it is stopped. A worker is named for its kind of lock and a number. */
    private String work(String name, String worker) throws InterruptedException {
        String kind = worker.replaceAll("\\d", "");
        while (!stopping) {
            switch (kind) {
                case "lock" -> hold(holdfast.getLock(name), worker);
                case "fair" -> hold(holdfast.getFairLock(name), worker);
                case "mutex" -> hold(holdfast.getMutex(name), worker);
                case "write" -> hold(holdfast.getReadWriteLock(name).writeSide(), worker);
                case "read" -> hold(holdfast.getReadWriteLock(name).readSide(), worker);
                case "permit" -> hold(holdfast.getSemaphore(name, PERMITS), worker);
                default -> throw new IllegalArgumentException(kind);
            }
        }
        return "done";
    }

    private static void hold(DistributedLock lock, String worker) throws InterruptedException {
        lock.lock();
        try {
            use(lock.currentLease(), worker);
        } finally {
            lock.unlock();
        }
    }

    private static void hold(Leasable lock, String worker) throws InterruptedException {
        try (Lease lease = lock.acquire()) {
            use(lease, worker);
        }
    }

    private static void use(Lease lease, String worker) throws InterruptedException {
        long from = System.nanoTime();
        Thread.sleep(2);
        long to = System.nanoTime();
        lease.checkValid();
        System.out.println("held " + lease.name() + " " + worker + " " + lease.token() + " " + from + " " + to);
    }
}
