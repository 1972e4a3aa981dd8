package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;

/** A bean that changes the auto-configured client's settings. Such beans run in their order, after the properties. */
@FunctionalInterface
public interface HoldfastBuilderCustomizer {

    /** Changes the builder, which has not yet connected. What this throws fails the start-up. */
    void customize(Holdfast.Builder builder);
}
