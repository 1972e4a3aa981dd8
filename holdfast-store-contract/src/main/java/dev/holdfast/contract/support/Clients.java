package dev.holdfast.contract.support;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.within;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.engine.client.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The clients of one test. Closing them fails unless the test has left nothing in them, the store or this JVM. */
public final class Clients implements AutoCloseable {
    private final StoreFixture store;
    private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();
    private final CapturedLog log;
    private final List<Holdfast> opened = new ArrayList<>();

    /** Starts to watch the log and the threads. */
    public Clients(StoreFixture store) {
        if (Holdfast.class.getModule().isNamed()) {
            throw new IllegalStateException("The contract suite looks into the engine, which the module path forbids."
                    + " Run it on the class path: in Maven, give Surefire <useModulePath>false</useModulePath>.");
        }
        this.store = store;
        log = new CapturedLog();
    }

    /** Returns how many names have a waiter, a holder or a release under way in this client. */
    public static int busyNames(Holdfast client) {
        return ((Client) client).busyNames();
    }

    /** Connects with the default settings. */
    public Holdfast connect() {
        return connect(builder -> builder);
    }

    /** Connects with other settings, which may include another route to the store. */
    public Holdfast connect(UnaryOperator<Holdfast.Builder> settings) {
        Holdfast client = settings.apply(Holdfast.builder().uri(store.uri())).build();
        opened.add(client);
        return client;
    }

    /** Returns the lines so far that contain {@code text}. It sees only a logger that writes to standard error. */
    public List<String> logged(String text) {
        return log.lines().filter(line -> line.contains(text)).toList();
    }

    /** Returns the names of the live threads that have started during the test, except the tests' own. */
    public List<String> newThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !earlierThreads.contains(thread))
                .map(Thread::getName)
                .filter(name -> !name.startsWith("test") && !name.startsWith("process reaper"))
                .sorted()
                .toList();
    }

    /** Returns those of {@link #newThreads()} that belong to a client. */
    public List<String> clientThreads() {
        return newThreads().stream()
                .filter(name -> name.startsWith("holdfast-") || store.isStoreThread(name))
                .toList();
    }

    @Override
    public void close() {
        try (log) {
            // First while the clients are open, because closing would tidy up what a release had left.
            try {
                within(PROMPTLY, this::assertIdle);
            } finally {
                opened.forEach(Holdfast::close);
            }
            within(PROMPTLY, this::assertGone);
            assertThat(logged("A task of the lock engine failed")).isEmpty();
        }
    }

    private void assertIdle() {
        assertThat(opened.stream().map(Clients::busyNames))
                .as("busy names of each client")
                .allMatch(busy -> busy == 0);
        assertThat(store.lockResidue()).as("left in the store").isEmpty();
    }

    private void assertGone() {
        assertThat(store.clientResidue())
                .as("left in the store by closed clients")
                .isEmpty();
        assertThat(clientThreads()).as("threads of closed clients").isEmpty();
    }
}
