package dev.holdfast.redis.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.Partitions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * A member that works on its partitions without pause, and obeys {@code join}, {@code leave}, {@code slow}, {@code quick} and {@code report}. From
 * assignment to the end of withdrawal it holds the system's lock on the partition's file, which a kill frees, so any
 * second owner is seen whatever Holdfast believes. It prints that as a line that starts with {@code broken}.
 */
public final class MemberProcess implements Partitions.Listener {
    private static final int WORKERS = 2;

    private final List<Shard> shards = new ArrayList<>();
    private volatile boolean slow;

    private MemberProcess(Path directory, int count) throws IOException {
        for (int partition = 0; partition < count; partition++) {
            shards.add(new Shard(
                    new RandomAccessFile(directory.resolve("p" + partition).toFile(), "rw")));
        }
    }

    /** The arguments: URI, lease, directory, number of partitions. */
    public static void main(String[] args) throws IOException {
        int count = Integer.parseInt(args[3]);
        MemberProcess process = new MemberProcess(Path.of(args[2]), count);
        Holdfast holdfast = Holdfast.builder()
                .uri(args[0])
                .leaseTime(Duration.parse(args[1]))
                .build();
        for (int i = 0; i < WORKERS; i++) {
            new Thread(() -> process.work(holdfast)).start();
        }
        System.out.println("ready");
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Partitions.Member member = null;
        for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            switch (order) {
                case "join" -> member = holdfast.getPartitions("outbox", count).join(process);
                case "slow", "quick" -> process.slow = order.equals("slow");
                case "leave" -> member.close();
                default ->
                    System.out.println("owns "
                            + member.owned().stream()
                                    .filter(process::hasWorkedOn)
                                    .toList());
            }
        }
    }

    @Override
    public void assigned(int partition, Lease lease) {
        shards.get(partition).start(partition, lease.token());
    }

    @Override
    public void withdrawn(int partition, Optional<LeaseLoss> loss) {
        // Slow is longer than the pause between searches, so a next owner that did not wait would be caught.
        if (slow && loss.isEmpty()) {
            new CompletableFuture<Boolean>()
                    .completeOnTimeout(true, 2500, MILLISECONDS)
                    .join();
        }
        shards.get(partition).stop();
    }

    private boolean hasWorkedOn(int partition) {
        return shards.get(partition).worked;
    }

    private void work(Holdfast holdfast) {
        while (true) {
            for (int partition = 0; partition < shards.size(); partition++) {
                if (shards.get(partition).work(partition)) {
                    holdfast.getMutex("load:" + partition).tryAcquire().ifPresent(lease -> {
                        var unused = lease.closeAsync();
                    });
                }
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    /** A partition's file, which has the token of whoever worked on it last. */
    private static final class Shard {
        private final RandomAccessFile file;
        private FileLock lock;
        private long token;
        private volatile boolean worked;

        Shard(RandomAccessFile file) {
            this.file = file;
        }

        synchronized void start(int partition, long newToken) {
            token = newToken;
            try {
                lock = file.getChannel().tryLock();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            if (lock == null) {
                System.out.println("broken: partition " + partition + " is owned twice");
            }
        }

        synchronized boolean work(int partition) {
            if (lock == null) {
                return false;
            }
            try {
                file.seek(0);
                if (file.length() == Long.BYTES && file.readLong() > token) {
                    System.out.println("broken: partition " + partition + " has seen a later token");
                }
                file.seek(0);
                file.write(ByteBuffer.allocate(Long.BYTES).putLong(token).array());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            worked = true;
            return true;
        }

        synchronized void stop() {
            worked = false;
            try (FileLock held = lock) {
                lock = null;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
