package dev.holdfast.spring.internal.client;

import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spring.internal.advice.MethodAdvisor;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Waits for holders when the context stops or closes, while the beans that they use still work. It closes nothing:
 * a client is closed when its bean is destroyed, so that destroy methods and draining executors can still take locks.
 */
public final class GracefulShutdown implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(GracefulShutdown.class);

    /** After web servers, listeners and schedulers, and before the fence and the connection factories. */
    private static final int PHASE = 2;

    private final ConfigurableListableBeanFactory beans;
    private final ClientBeans clients;
    private final Duration grace;
    private volatile boolean running;

    public GracefulShutdown(ConfigurableListableBeanFactory beans, ClientBeans clients, Duration grace) {
        this.beans = beans;
        this.clients = clients;
        this.grace = grace;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        List<String> users = hiddenUsers();
        clients.names().forEach(name -> users.forEach(user -> beans.registerDependentBean(name, user)));
        try {
            awaitIdle(Set.copyOf(clients.byName().values()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** Overrides a method of Spring 7. A pause ends no lease, so there is nothing to wait for. */
    public boolean isPauseable() {
        return false;
    }

    /**
     * Finds the beans that must be destroyed before a client although they declare no dependency on it: executors, which
     * may await their tasks only then, and after them the beans with annotated methods.
     */
    private List<String> hiddenUsers() {
        List<String> users = new ArrayList<>(List.of(beans.getBeanNamesForType(Executor.class, false, false)));
        for (String name : beans.getSingletonNames()) {
            if (beans.getSingleton(name) instanceof Advised proxy
                    && Stream.of(proxy.getAdvisors()).anyMatch(MethodAdvisor.class::isInstance)) {
                users.add(name);
            }
        }
        return users;
    }

    private void awaitIdle(Set<EngineAccess> clients) throws InterruptedException {
        if (grace.isZero() || busy(clients) == 0) {
            return;
        }
        log.info("Waiting up to {} for {} lock(s) to be released", Text.of(grace), busy(clients));
        long start = System.nanoTime();
        while (busy(clients) > 0) {
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(grace) >= 0) {
                log.warn("Shutting down with {} lock(s) still in use after holdfast.shutdown-grace", busy(clients));
                return;
            }
            Thread.sleep(10);
        }
    }

    private static int busy(Set<EngineAccess> clients) {
        return clients.stream().mapToInt(EngineAccess::namesInUse).sum();
    }
}
