package dev.holdfast.testkit.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The lines that a process has printed on one stream. */
final class ProcessOutput {
    private final List<String> lines = new ArrayList<>();
    private final List<String> untaken = new ArrayList<>();
    private boolean ended;

    /** Reads to the end of the stream. The listener sees each line before any waiter does. */
    void collect(InputStream stream, Consumer<String> listener) {
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(stream, UTF_8))) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                listener.accept(line);
                add(line);
            }
        } catch (IOException e) {
            add("(cannot read on: " + e + ")");
        } finally {
            end();
        }
    }

    synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    synchronized boolean hasEnded() {
        return ended;
    }

    /** Takes the first untaken line that matches. Empty means that the time ran out or the stream ended. */
    synchronized Optional<String> take(Predicate<String> wanted, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            Optional<String> match = untaken.stream().filter(wanted).findFirst();
            match.ifPresent(untaken::remove);
            long left = deadline - System.nanoTime();
            if (match.isPresent() || ended || left <= 0) {
                return match;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }

    synchronized void awaitEnd(Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!ended && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    private synchronized void add(String line) {
        lines.add(line);
        untaken.add(line);
        notifyAll();
    }

    private synchronized void end() {
        ended = true;
        notifyAll();
    }
}
