package dev.holdfast.spring.internal.plan;

import dev.holdfast.Holdfast;
import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import dev.holdfast.spring.LockNameCustomizer;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;

/** Reads {@link WithLock}. */
public record LockPlanner(AttributeReader attributes, ConfigurableBeanFactory beans, LockNameCustomizer customizer) {
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(5);

    public MethodPlan plan(AnnotatedMethod annotated, List<MergedAnnotation<WithLock>> annotations) {
        List<WithLock> all =
                annotations.stream().map(MergedAnnotation::synthesize).toList();
        ParameterVariables parameters =
                new ParameterVariables(annotated, AnnotatedMethod.declarationOf(annotations.get(0)));
        List<Rule> rules = all.stream().map(lock -> ruleOf(lock, parameters)).toList();
        boolean skips = all.stream().anyMatch(WithLock::skipIfBusy);
        MethodPlan.Requests requests = (holdfast, call) -> requests(rules, holdfast, call.getArguments());
        return MethodPlan.of(annotated, clientOf(all), requests, waitOf(all, skips), skips);
    }

    private String clientOf(List<WithLock> all) {
        List<String> clients = all.stream()
                .map(lock -> attributes.text(lock.client()))
                .distinct()
                .toList();
        if (clients.size() > 1) {
            throw new IllegalArgumentException("The locks of a method share one client. Give each the same client.");
        }
        return clients.get(0);
    }

    private Rule ruleOf(WithLock lock, ParameterVariables parameters) {
        if (lock.mode() == LockMode.PERMITS) {
            throw new IllegalArgumentException("The mode is PERMITS. Give EXCLUSIVE or READ, or use getSemaphore.");
        }
        List<String> parts = Arrays.stream(lock.key()).map(attributes::text).toList();
        LockKey key = new LockKey(attributes.name(lock.name()), parts, attributes.text(lock.each()), parameters, beans);
        LockOptions options = attributes.options(lock.leaseTime(), lock.maxHoldTime());
        return new Rule(key, lock.mode(), options.withFairness(lock.fair()));
    }

    private Duration waitOf(List<WithLock> all, boolean skips) {
        List<Duration> waits = all.stream()
                .flatMap(lock -> attributes.time("waitFor", lock.waitFor()).stream())
                .distinct()
                .toList();
        if (waits.size() > 1) {
            throw new IllegalArgumentException("The locks of a method share one wait. Give waitFor only once.");
        }
        return waits.isEmpty() ? (skips ? Duration.ZERO : DEFAULT_WAIT) : waits.get(0);
    }

    /** Gives one request for each name, in the order of the names. A write includes a read. */
    private List<LeaseRequest> requests(List<Rule> rules, Holdfast holdfast, @Nullable Object[] arguments) {
        Map<String, LeaseRequest.Lock> requests = new TreeMap<>();
        for (Rule rule : rules) {
            for (String name : rule.key.names(arguments)) {
                LeaseRequest.Lock lock =
                        new LeaseRequest.Lock(holdfast, customizer.customize(name), name, rule.mode, rule.options);
                requests.merge(lock.name(), lock, (first, second) -> first.mode() == LockMode.READ ? second : first);
            }
        }
        return List.copyOf(requests.values());
    }

    private record Rule(LockKey key, LockMode mode, LockOptions options) {}
}
