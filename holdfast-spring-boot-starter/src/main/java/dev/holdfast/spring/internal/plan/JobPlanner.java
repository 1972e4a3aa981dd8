package dev.holdfast.spring.internal.plan;

import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import dev.holdfast.spring.LockNameCustomizer;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.internal.lease.JobAttempts;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Reads {@link RunOnce}, and {@link Scheduled} as Spring does. */
public record JobPlanner(AttributeReader attributes, ConfigurableBeanFactory beans, LockNameCustomizer customizer) {
    private static final Duration MARGIN = Duration.ofDays(7);
    private static final Duration LONGEST_MEMORY = Duration.ofDays(365);

    public MethodPlan plan(AnnotatedMethod annotated, List<MergedAnnotation<RunOnce>> annotations) {
        RunOnce once = annotations.get(0).synthesize();
        String name = attributes.name(once.name().isEmpty() ? annotated.toString() : once.name());
        LockOptions options = attributes.options(once.leaseTime(), once.maxHoldTime());
        List<MergedAnnotation<Scheduled>> schedules = annotated.annotations(Scheduled.class);
        if (schedules.isEmpty()) {
            throw new IllegalArgumentException("It takes its ticks from @Scheduled. Add that, or use @WithLock.");
        }
        Supplier<Clock> clock = SingletonSupplier.of(this::clock);
        List<TickSchedule> ticks = schedules.stream()
                .flatMap(schedule -> ticksOf(schedule.synthesize(), clock).stream())
                .toList();
        JobAttempts attempts = new JobAttempts(ReturnKind.of(annotated).isReactive());
        MethodPlan.Requests run = (holdfast, call) -> {
            LeaseRequest.Lock lock =
                    new LeaseRequest.Lock(holdfast, customizer.customize(name), name, LockMode.EXCLUSIVE, options);
            Instant now = clock.get().instant();
            return List.of(attempts.next(call, lock, () -> TickSchedule.due(ticks, now), memoryFor(ticks, now)));
        };
        return MethodPlan.of(annotated, attributes.text(once.client()), run, Duration.ZERO, true);
    }

    /** A tick must be remembered until the last instance has come for it, however late or skewed that one is. */
    private static Duration memoryFor(List<TickSchedule> schedules, Instant now) {
        long spread = schedules.stream()
                .mapToLong(ticks -> ticks.span(now).toMillis())
                .max()
                .orElse(0);
        return Duration.ofMillis(Math.min(spread + MARGIN.toMillis(), LONGEST_MEMORY.toMillis()));
    }

    private Clock clock() {
        TaskScheduler scheduler = beans.getBeanProvider(TaskScheduler.class).getIfUnique();
        return scheduler == null ? Clock.system(ZoneId.systemDefault()) : scheduler.getClock();
    }

    private Optional<TickSchedule> ticksOf(Scheduled schedule, Supplier<Clock> clock) {
        String cron = resolve(schedule.cron());
        if (cron.equals(Scheduled.CRON_DISABLED)) {
            return Optional.empty();
        }
        if (!cron.isEmpty()) {
            String zone = resolve(schedule.zone());
            ZoneId given = zone.isEmpty()
                    ? null
                    : StringUtils.parseTimeZoneString(zone).toZoneId();
            return Optional.of(new TickSchedule.Cron(
                    CronExpression.parse(cron),
                    () -> given == null ? clock.get().getZone() : given));
        }
        return Optional.of(period(schedule, schedule.fixedRate(), schedule.fixedRateString())
                .<TickSchedule>map(TickSchedule.Rate::new)
                .or(() -> period(schedule, schedule.fixedDelay(), schedule.fixedDelayString())
                        .map(TickSchedule.Delay::new))
                .orElseThrow(() -> new IllegalArgumentException(
                        "Its @Scheduled has no ticks. Give a cron, a fixed rate or a fixed delay.")));
    }

    private Optional<Long> period(Scheduled schedule, long number, String attribute) {
        String text = resolve(attribute);
        if (text.isEmpty() && number < 0) {
            return Optional.empty();
        }
        long millis = text.isEmpty()
                ? schedule.timeUnit().toMillis(number)
                : Durations.parse(text, schedule.timeUnit().toChronoUnit()).toMillis();
        if (millis < 1 || millis > LONGEST_MEMORY.toMillis()) {
            throw new IllegalArgumentException("The period of its @Scheduled is out of range. Give 1 ms to 365 days.");
        }
        return Optional.of(millis);
    }

    private String resolve(String attribute) {
        String resolved = new EmbeddedValueResolver(beans).resolveStringValue(attribute);
        return resolved == null ? "" : resolved;
    }
}
