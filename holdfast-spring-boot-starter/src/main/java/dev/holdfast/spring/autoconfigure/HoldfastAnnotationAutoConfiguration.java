package dev.holdfast.spring.autoconfigure;

import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Turns on {@link WithLock} and {@link RunOnce}. It has no condition: an annotation without a client fails the start-up,
 * where a condition would let the method run unlocked.
 */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
            "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
        })
@Import(HoldfastAnnotationAutoConfiguration.Beans.class)
public final class HoldfastAnnotationAutoConfiguration {

    HoldfastAnnotationAutoConfiguration() {}

    /** By name, so that nothing behind the annotations need be public. */
    static final class Beans implements ImportSelector {
        @Override
        public String[] selectImports(AnnotationMetadata metadata) {
            return new String[] {"dev.holdfast.spring.AnnotationConfiguration"};
        }
    }
}
