package dev.holdfast.bench;

import dev.holdfast.bench.driver.ExclusionViolation;
import dev.holdfast.bench.result.CycleResult;
import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.result.KeyValueLine;
import dev.holdfast.bench.result.QueueResult;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import dev.holdfast.testkit.process.ChildJvm;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** Gives orders to a {@link SubjectMain}. A failure there is an {@link IllegalStateException} here. */
final class SubjectJvm implements AutoCloseable {
    private static final Duration WAIT_LIMIT = Duration.ofMinutes(2);
    private static final int ERROR_LINES_SHOWN = 30;

    private final Subject subject;
    private final ChildJvm child;
    private int errorLinesSeen;

    SubjectJvm(Subject subject, long server, List<String> jvmOptions) {
        this.subject = subject;
        child = ChildJvm.of(SubjectMain.class)
                .fullSpeed()
                .jvmOptions(jvmOptions.stream()
                        .map(option -> option.replace("{subject}", subject.id()))
                        .toArray(String[]::new))
                .onLine(line -> {
                    if (!line.startsWith(SubjectMain.REPLY)) {
                        System.err.println(subject.id() + "| " + line);
                    }
                })
                .start(subject.name(), Long.toString(server));
    }

    String describe() throws InterruptedException {
        return ask(new KeyValueLine("describe"), Duration.ZERO).text("text");
    }

    CycleResult cycles(Workload workload, String uri, Duration leadIn, Duration window) throws InterruptedException {
        KeyValueLine order = new KeyValueLine("cycles")
                .with("workload", workload.name())
                .with("uri", uri)
                .with("lead_in", leadIn)
                .with("window", window);
        return CycleResult.from(ask(order, window));
    }

    HoldResult hold(Plan.Hold hold, String uri) throws InterruptedException {
        KeyValueLine order = new KeyValueLine("hold")
                .with("uri", uri)
                .with("locks", hold.locks())
                .with("lease", hold.lease());
        return HoldResult.from(ask(order, Duration.ofSeconds(5 * Math.round(hold.seconds()))));
    }

    QueueResult queue(Plan.Queue queue, String uri) throws InterruptedException {
        KeyValueLine order = new KeyValueLine("queue")
                .with("uri", uri)
                .with("kind", queue.kind())
                .with("waiters", queue.waiters());
        return QueueResult.from(ask(order, Duration.ofSeconds(5 * Math.round(queue.seconds()))));
    }

    boolean isAlive() {
        return child.isAlive();
    }

    private KeyValueLine ask(KeyValueLine order, Duration expected) throws InterruptedException {
        KeyValueLine reply;
        try {
            child.send(order.toString());
            reply = KeyValueLine.parse(child.awaitLine(SubjectMain.REPLY, expected.plus(WAIT_LIMIT))
                    .substring(SubjectMain.REPLY.length()));
        } catch (AssertionError | UncheckedIOException e) {
            // Left alive, it would load the machine while others are measured.
            child.kill();
            throw new IllegalStateException(
                    String.valueOf(e.getMessage()).lines().findFirst().orElse(""), e);
        } finally {
            showErrors();
        }
        return switch (reply.kind()) {
            case "violation" -> throw new ExclusionViolation(subject.label() + " on " + order.text("workload"));
            case "failure" -> throw new IllegalStateException(reply.text("why"));
            default -> reply;
        };
    }

    private void showErrors() {
        List<String> lines = child.errorLines();
        lines.stream()
                .skip(errorLinesSeen)
                .limit(ERROR_LINES_SHOWN)
                .forEach(line -> System.err.println(subject.id() + "| " + line));
        errorLinesSeen = lines.size();
    }

    /** Lets the JVM end by itself, so that a flight recording is written. */
    @Override
    public void close() {
        try (child) {
            if (child.isAlive()) {
                child.send("exit");
                child.awaitExit(WAIT_LIMIT);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
