package dev.holdfast.spring.test;

import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastFenceAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastIntegrationAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastWebAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Gives a test slice, or a whole {@code @SpringBootTest}, working locks with no server. Each {@code Holdfast} bean,
 * including one that the application defines, becomes a client of a {@code memory:} store of its own, which
 * {@link dev.holdfast.memory.MemoryControl} can steer.
 *
 * <p>The store is reset after each test: waits and leases end, every lock is free, jobs forget their ticks, and a link
 * that was cut is restored. Tests that share a context must therefore not run in parallel.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration({
    HoldfastAutoConfiguration.class,
    HoldfastAnnotationAutoConfiguration.class,
    HoldfastFenceAutoConfiguration.class,
    HoldfastIntegrationAutoConfiguration.class,
    HoldfastWebAutoConfiguration.class
})
public @interface AutoConfigureHoldfast {}
