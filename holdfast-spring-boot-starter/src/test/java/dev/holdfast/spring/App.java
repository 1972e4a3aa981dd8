package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A small application with the annotations on, and a second client that plays another instance. */
public final class App implements AutoCloseable {
    public static final Duration WAIT_LIMIT = Duration.ofSeconds(30);

    public final Holdfast holdfast;
    public final Holdfast other;
    public final MemoryControl store;
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    public App() {
        this("memory:" + UUID.randomUUID());
    }

    public App(String uri) {
        holdfast = Holdfast.connect(uri);
        other = Holdfast.connect(uri);
        store = MemoryControl.of(holdfast);
    }

    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(WAIT_LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .untilAsserted(assertion);
    }

    public App with(String... properties) {
        TestPropertyValues.of(properties).applyTo(context);
        return this;
    }

    public App with(ClassLoader loader) {
        context.setClassLoader(loader);
        return this;
    }

    public App start(Class<?>... beans) {
        context.registerBean(Holdfast.class, () -> holdfast);
        context.register(beans);
        context.register(HoldfastAnnotationAutoConfiguration.class);
        context.refresh();
        return this;
    }

    public AnnotationConfigApplicationContext context() {
        return context;
    }

    /** Returns the message with which the start-up was refused. */
    public static String refusal(Throwable failure) {
        assertThat(failure).as("the start-up's failure").isNotNull();
        return failure instanceof ConfigurationException ? failure.getMessage() : refusal(failure.getCause());
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public boolean isLocked(String name) {
        return other.getMutex(name).holder().isPresent();
    }

    public Lease takeElsewhere(String name) {
        Optional<Lease> lease = other.getMutex(name).tryAcquire();
        return lease.orElseThrow(() -> new AssertionError(name + " is busy"));
    }

    @Override
    public void close() {
        context.close();
        holdfast.close();
        other.close();
    }
}
