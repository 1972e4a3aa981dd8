package dev.holdfast.spring.internal.plan;

import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import dev.holdfast.spring.AlreadyDoneException;
import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.LockNameCustomizer;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import dev.holdfast.spring.internal.lease.OnceRequest;
import dev.holdfast.util.Limits;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;

/** Reads {@link Idempotent}. */
public record OncePlanner(AttributeReader attributes, ConfigurableBeanFactory beans, LockNameCustomizer customizer) {
    public MethodPlan plan(AnnotatedMethod annotated, List<MergedAnnotation<Idempotent>> annotations) {
        Idempotent once = annotations.get(0).synthesize();
        if (once.key().length == 0) {
            throw new IllegalArgumentException("It has no key, so all calls would be duplicates. Give one.");
        }
        String start = attributes.name(once.name());
        LockKey key = new LockKey(
                start,
                Arrays.stream(once.key()).map(attributes::text).toList(),
                "",
                new ParameterVariables(annotated, AnnotatedMethod.declarationOf(annotations.get(0))),
                beans);
        LockOptions options = attributes.options(once.leaseTime(), once.maxHoldTime());
        Duration memory = Limits.onceMemory(
                attributes.time("rememberFor", once.rememberFor()).orElse(Duration.ZERO));
        Duration wait = attributes.time("waitFor", once.waitFor()).orElse(Duration.ZERO);
        boolean reactive = ReturnKind.of(annotated).isReactive();
        MethodPlan.Requests run = (holdfast, call) -> {
            String name = key.names(call.getArguments()).get(0);
            if (name.substring(start.length()).replace(':', ' ').isBlank()) {
                throw new IllegalArgumentException("The key of @Idempotent on " + annotated
                        + " is blank, so all such calls would be duplicates of each other. Give each an id.");
            }
            LeaseRequest.Lock lock =
                    new LeaseRequest.Lock(holdfast, customizer.customize(name), name, LockMode.EXCLUSIVE, options);
            return List.of(new OnceRequest(lock, memory, wait, AlreadyDoneException::new, call.getMethod(), reactive));
        };
        return MethodPlan.of(annotated, attributes.text(once.client()), run, wait, once.skipIfDone());
    }
}
