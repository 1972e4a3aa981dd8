package dev.holdfast.spring;

import dev.holdfast.ConfigurationException;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.CancellationException;

/**
 * Runs a bean's method under a distributed lock. Repeat it to take several locks, all or none, within one wait.
 *
 * <p>The lock is taken before the method's transaction begins, checked just before a commit, and released after the
 * outermost transaction has ended. If the method returns a {@code CompletionStage}, {@code Mono} or {@code Flux}, it is
 * held until that completes, fails or is cancelled. {@link CurrentLease} gives the method its lease.
 *
 * <p>A call fails as follows. An asynchronous method's failures arrive through its result.
 *
 * <ul>
 *   <li>{@link LockTimeoutException} if a lock stays busy, {@link StoreUnavailableException} if the store does not
 *       answer, and {@link IllegalArgumentException} if the arguments make no key. The method has not run.
 *   <li>{@link CancellationException} if the wait is interrupted, or {@link InterruptedException} if that is declared.
 *   <li>{@link IllegalMonitorStateException} if it would wait for itself, as a write inside a read does.
 *   <li>{@link LeaseLostException} if the lease is lost before its release. A transaction that has not begun to commit
 *       rolls back. If the method threw too, its exception stays primary.
 * </ul>
 *
 * <p>An annotation that cannot be honoured fails the start-up with {@link ConfigurationException}. As with any Spring
 * proxy, a call through {@code this} takes no lock. Every text attribute may contain {@code ${…}} placeholders, and a
 * time has a unit, as in {@code 500ms} or {@code 5s}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Repeatable(WithLock.List.class)
public @interface WithLock {

    /** The name of the lock, or with a key the start of it. It is plain text. */
    String name();

    /** Expressions (SpEL) over the parameters, such as {@code #sku}. {@link LockNames#of} joins them to the name. */
    String[] key() default {};

    /** An expression that gives a collection or an array. Each element is the last key part of one lock. */
    String each() default "";

    /** {@link LockMode#EXCLUSIVE}, which is also the write side, or {@link LockMode#READ}. */
    LockMode mode() default LockMode.EXCLUSIVE;

    /** How long to wait for all the method's locks: 5 s by default, or not at all with {@link #skipIfBusy}. */
    String waitFor() default "";

    /**
     * Whether to return without running if any of the method's locks is busy. The method must return {@code void}, an
     * {@code Optional}, a {@code Mono}, a {@code Flux}, or a stage of {@code Void} or of an {@code Optional}.
     */
    boolean skipIfBusy() default false;

    /** Whether callers are served in strict order of arrival. */
    boolean fair() default false;

    /** How long the lease outlives a dead holder; the client's by default. It is renewed all the same. */
    String leaseTime() default "";

    /** After how long the lease ends even though the method has not; the client's by default. */
    String maxHoldTime() default "";

    /** The name or the qualifier of the {@code Holdfast} bean to use; by default the only one, or the primary one. All the locks of a method have the same client. */
    String client() default "";

    /** Several locks. The compiler writes this for a repeated {@link WithLock}. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
    @interface List {
        /** The locks, whose order does not matter. */
        WithLock[] value();
    }
}
