package dev.holdfast.spring;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Job;
import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Beside {@code @Scheduled}: one instance runs the method for each tick, as a {@link Job}, and the others skip it. Runs
 * never overlap, and a run that fails is repeated only by advice on the method, such as {@code @Retryable}. Any other
 * call for that tick, on the bean whose run failed, throws {@link IllegalStateException}.
 *
 * <p>The tick of a cron schedule is the time for which the run was due. A fixed rate or delay cuts time into periods
 * from 1970 on, and each period is a tick. {@link CurrentLease} gives the method its lease, which is checked just before
 * a commit. Every attribute may contain {@code ${…}} placeholders.
 *
 * <p>A skipped call returns as one of {@link WithLock#skipIfBusy} does. If the store does not answer, the call throws
 * {@link StoreUnavailableException} and the method does not run, though the tick may be used up. A lost lease is a {@link
 * LeaseLostException}. An annotation that cannot be honoured fails the start-up with {@link ConfigurationException}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface RunOnce {

    /** The name of the job. The default, {@code com.example.Reports.send}, changes when the method is renamed. */
    String name() default "";

    /** How long the lease outlives a dead instance; the client's by default. It is renewed all the same. */
    String leaseTime() default "";

    /** After how long the lease ends even though the run has not; the client's by default. */
    String maxHoldTime() default "";

    /** The name or the qualifier of the {@code Holdfast} bean to use; by default the only one, or the primary one. */
    String client() default "";
}
