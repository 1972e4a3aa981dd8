package dev.holdfast.spring.internal.plan;

import dev.holdfast.Holdfast;
import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;

/** Reads {@link WithLock}. */
public record LockPlanner(AttributeReader attributes, ConfigurableBeanFactory beans) {
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(5);

    public MethodPlan plan(AnnotatedMethod annotated, List<MergedAnnotation<WithLock>> annotations) {
        List<WithLock> all =
                annotations.stream().map(MergedAnnotation::synthesize).toList();
        Method declaration = annotations.get(0).getSource() instanceof Method found ? found : annotated.method();
        ParameterVariables parameters = new ParameterVariables(annotated, declaration);
        List<Rule> rules = all.stream().map(lock -> ruleOf(lock, parameters)).toList();
        boolean skips = all.stream().anyMatch(WithLock::skipIfBusy);
        return MethodPlan.of(
                annotated, (holdfast, arguments) -> requests(rules, holdfast, arguments), waitOf(all, skips), skips);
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

    /** Every call takes its locks in the order of their names, as a multi-lock does, so no two can deadlock. */
    private static List<LeaseRequest> requests(List<Rule> rules, Holdfast holdfast, @Nullable Object[] arguments) {
        Map<String, LeaseRequest.Lock> requests = new TreeMap<>();
        for (Rule rule : rules) {
            for (String name : rule.key.names(arguments)) {
                requests.merge(
                        name,
                        new LeaseRequest.Lock(holdfast, name, rule.mode, rule.options),
                        (first, second) -> first.mode() == LockMode.READ ? second : first);
            }
        }
        return List.copyOf(requests.values());
    }

    private record Rule(LockKey key, LockMode mode, LockOptions options) {}
}
