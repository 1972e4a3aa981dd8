package dev.holdfast.spring.internal.plan;

import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.LockNameCustomizer;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import dev.holdfast.spring.internal.lease.OnceRequest;
import dev.holdfast.util.Limits;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** Reads {@link Idempotent}. */
public record OncePlanner(AttributeReader attributes, ConfigurableBeanFactory beans, LockNameCustomizer customizer) {
    /** The annotations that may be absent from the class path, each with its attribute for the propagation. */
    private static final Map<String, String> TRANSACTIONAL = Map.of(
            "org.springframework.transaction.annotation.Transactional", "propagation",
            "jakarta.transaction.Transactional", "value");

    private static final Set<String> SUSPENDING = Set.of("REQUIRES_NEW", "NOT_SUPPORTED");

    public MethodPlan plan(AnnotatedMethod annotated, List<MergedAnnotation<Idempotent>> annotations) {
        Idempotent once = annotations.get(0).synthesize();
        if (once.key().length == 0) {
            throw new IllegalArgumentException("It has no key, so all calls would be duplicates. Give one.");
        }
        LockKey key = new LockKey(
                attributes.name(once.name()),
                Arrays.stream(once.key()).map(attributes::text).toList(),
                "",
                new ParameterVariables(annotated, AnnotatedMethod.declarationOf(annotations.get(0))),
                beans);
        LockOptions options = attributes.options(once.leaseTime(), once.maxHoldTime());
        Duration memory = Limits.onceMemory(
                attributes.time("rememberFor", once.rememberFor()).orElse(Duration.ZERO));
        Duration wait = attributes.time("waitFor", once.waitFor()).orElse(Duration.ZERO);
        boolean leaves = leavesCallersTransaction(annotated);
        MethodPlan.Requests run = (holdfast, call) -> {
            String name = key.names(call.getArguments()).get(0);
            LeaseRequest.Lock lock =
                    new LeaseRequest.Lock(holdfast, customizer.customize(name), name, LockMode.EXCLUSIVE, options);
            return List.of(new OnceRequest(lock, memory, wait, leaves));
        };
        return MethodPlan.of(annotated, attributes.text(once.client()), run, wait, once.skipIfDone());
    }

    private static boolean leavesCallersTransaction(AnnotatedMethod annotated) {
        return Stream.<AnnotatedElement>of(annotated.method(), annotated.type())
                .map(element -> MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY))
                .flatMap(found -> TRANSACTIONAL.entrySet().stream()
                        .flatMap(kind -> found.get(kind.getKey()).getValue(kind.getValue()).stream()))
                .findFirst()
                .filter(propagation -> SUSPENDING.contains(propagation.toString()))
                .isPresent();
    }
}
