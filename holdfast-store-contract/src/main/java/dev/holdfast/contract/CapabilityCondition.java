package dev.holdfast.contract;

import static org.junit.jupiter.api.extension.ConditionEvaluationResult.disabled;
import static org.junit.jupiter.api.extension.ConditionEvaluationResult.enabled;

import dev.holdfast.contract.support.Needs;
import dev.holdfast.contract.support.StoreFixture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips the tests that {@linkplain Needs need} what the store lacks, and names it. */
record CapabilityCondition(Supplier<StoreFixture> store) implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        return Stream.concat(context.getTestClass().stream(), context.getTestMethod().stream())
                .flatMap(element -> Stream.ofNullable(element.getAnnotation(Needs.class)))
                .flatMap(needs -> Stream.of(needs.value()))
                .filter(capability -> store.get().missingCapabilities().contains(capability))
                .findFirst()
                .map(missing -> disabled("The store does not implement " + missing.getSimpleName()))
                .orElse(enabled("The store has what the test needs"));
    }
}
