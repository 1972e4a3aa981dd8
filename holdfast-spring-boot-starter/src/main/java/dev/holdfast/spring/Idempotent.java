package dev.holdfast.spring;

import dev.holdfast.LockTimeoutException;
import dev.holdfast.Once;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets a bean's method succeed once for each key, on all instances together, as {@link Once} does: for a double click, a
 * repeated webhook or a redelivered message.
 *
 * <p>The key is remembered when the method has returned and its transaction has committed. If the method throws, or the
 * transaction rolls back, it is not, and a retry runs. A crash between the commit and the record lets a duplicate run.
 *
 * <p>A call fails as one of {@link WithLock} does, and as follows. The method has not run in either case.
 *
 * <ul>
 *   <li>{@link AlreadyDoneException} if the key is remembered, unless {@link #skipIfDone} is set.
 *   <li>{@link LockTimeoutException} if a call with the same key is running. That one may yet fail, so this is never
 *       skipped.
 * </ul>
 *
 * <p>Every text attribute may contain {@code ${…}} placeholders, and a time has a unit, as in {@code 5s} or {@code 7d}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Idempotent {
    /** The start of the key. It is plain text. */
    String name();

    /** Expressions (SpEL) over the parameters, such as {@code #requestId}. {@link LockNames#of} joins them to the name. */
    String[] key();

    /** How long a success is remembered: 1 s to 365 days. */
    String rememberFor() default "24h";

    /** How long to wait for a call with the same key that is running; not at all by default. */
    String waitFor() default "";

    /** Whether to return without running if the key is remembered, as {@link WithLock#skipIfBusy} does for a busy lock. */
    boolean skipIfDone() default false;

    /** How long the lease outlives a dead instance; the client's by default. It is renewed all the same. */
    String leaseTime() default "";

    /** After how long the lease ends even though the method has not; the client's by default. */
    String maxHoldTime() default "";

    /** The name or the qualifier of the {@code Holdfast} bean to use; by default the only one, or the primary one. */
    String client() default "";
}
