package dev.holdfast.micrometer;

import dev.holdfast.util.Text;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The time of each job's last success, as far as this client has read or made it. */
final class JobMeters {
    private static final Logger log = LoggerFactory.getLogger(JobMeters.class);

    /** A job's name is a tag, and an application may make a job of every order. */
    private static final int MAX_JOBS = 200;

    private final MeterRegistry registry;
    private final Tags tags;
    private final Map<String, AtomicLong> byName = new HashMap<>();
    private boolean warned;

    JobMeters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
    }

    synchronized void seen(String name, long lastSuccessMillis) {
        AtomicLong time = byName.get(name);
        if (time != null) {
            // Reports can cross, and a record that was forgotten undoes no success.
            time.accumulateAndGet(lastSuccessMillis, Math::max);
        } else if (byName.size() < MAX_JOBS) {
            time = new AtomicLong(lastSuccessMillis);
            byName.put(name, time);
            TimeGauge.builder("holdfast.job.last.success", time, TimeUnit.MILLISECONDS, AtomicLong::doubleValue)
                    .description("When the job last finished without a failure, since 1970; zero if that is not known")
                    .tags(tags.and("name", name))
                    .register(registry);
        } else if (!warned) {
            warned = true;
            log.warn("Job {} and any further ones get no meter, because {} jobs have one.", Text.quote(name), MAX_JOBS);
        }
    }
}
