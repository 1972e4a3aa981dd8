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
final class App implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    final Holdfast holdfast;
    final Holdfast other;
    final MemoryControl store;
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    App() {
        this("memory:" + UUID.randomUUID());
    }

    App(String uri) {
        holdfast = Holdfast.connect(uri);
        other = Holdfast.connect(uri);
        store = MemoryControl.of(holdfast);
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .untilAsserted(assertion);
    }

    App with(String... properties) {
        TestPropertyValues.of(properties).applyTo(context);
        return this;
    }

    App with(ClassLoader loader) {
        context.setClassLoader(loader);
        return this;
    }

    App start(Class<?>... beans) {
        context.registerBean(Holdfast.class, () -> holdfast);
        context.register(beans);
        context.register(HoldfastAnnotationAutoConfiguration.class);
        context.refresh();
        return this;
    }

    AnnotationConfigApplicationContext context() {
        return context;
    }

    /** Returns the message with which the start-up was refused. */
    static String refusal(Throwable failure) {
        assertThat(failure).as("the start-up's failure").isNotNull();
        return failure instanceof ConfigurationException ? failure.getMessage() : refusal(failure.getCause());
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    boolean isLocked(String name) {
        return other.getMutex(name).holder().isPresent();
    }

    Lease takeElsewhere(String name) {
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
