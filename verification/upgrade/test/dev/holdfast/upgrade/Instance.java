package dev.holdfast.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.testkit.process.ChildJvm;
import java.time.Duration;
import java.util.function.Consumer;

/** One JVM that runs a {@link Client}. */
final class Instance implements AutoCloseable {
    static final Duration WAIT_LIMIT = Duration.ofSeconds(60);

    final String name;
    final ChildJvm jvm;
    private int commands;

    /** The class path of one version of Holdfast, and the client that runs on it. */
    record Version(String name, String classPath, Class<? extends Client> program) {}

    Instance(Version version, int number, String uri, Consumer<String> onLine) throws InterruptedException {
        name = version.name() + "-" + number;
        jvm = ChildJvm.of(version.program())
                .jvmOptions("-cp", version.classPath())
                .onLine(onLine)
                .start(uri, name);
        // Two copies of one version would pass every check.
        assertThat(jvm.awaitLine("ready ")).as("where %s found Holdfast", name).contains("/" + version.name() + "/");
    }

    /** Sends a command without waiting for its answer. */
    Answer send(String command) {
        String id = "#" + ++commands + " ";
        jvm.send(id + command);
        return () -> jvm.awaitLine(id, WAIT_LIMIT).substring(id.length());
    }

    String ask(String command) throws InterruptedException {
        return send(command).get();
    }

    void expect(String command, String answer) throws InterruptedException {
        assertThat(ask(command)).as("%s: %s", name, command).isEqualTo(answer);
    }

    /** Asks for a lock, and returns once its holder sees this instance in the queue. */
    Answer queueBehind(Instance holder, String lock) {
        Answer grant = send("acquire " + lock);
        await().atMost(WAIT_LIMIT).until(() -> holder.ask("waiters " + lock).equals("1"));
        return grant;
    }

    @Override
    public void close() {
        jvm.close();
    }

    interface Answer {
        String get() throws InterruptedException;

        default long token() throws InterruptedException {
            String text = get();
            assertThat(text).as("a token").matches("\\d+");
            return Long.parseLong(text);
        }
    }
}
