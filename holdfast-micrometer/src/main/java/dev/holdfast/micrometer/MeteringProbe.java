package dev.holdfast.micrometer;

import dev.holdfast.LeaseLoss;
import dev.holdfast.LockMode;
import dev.holdfast.internal.Probe;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the meters of each call and observes its wait. A filter or handler that throws never fails the call. */
final class MeteringProbe implements Probe {
    private static final Logger log = LoggerFactory.getLogger(MeteringProbe.class);

    private final MeterRegistry registry;
    private final ObservationRegistry observations;
    private final NameGroups groups;
    private final Tags tags;
    private final JobMeters jobs;
    private final Map<Key, GroupMeters> meters = new ConcurrentHashMap<>();
    private final AtomicBoolean warned = new AtomicBoolean();

    MeteringProbe(MeterRegistry registry, ObservationRegistry observations, NameGroups groups, Tags tags) {
        this.registry = registry;
        this.observations = observations;
        this.groups = groups;
        this.tags = tags;
        jobs = new JobMeters(registry, tags);
    }

    @Override
    public Watch waitStarted(String name, LockMode mode) {
        Watch watch = Watch.NONE;
        try {
            Key key = new Key(groups.of(name), mode);
            GroupMeters group = meters.get(key);
            if (group == null) {
                group = meters.computeIfAbsent(key, this::register);
            }
            group.waitStarted();
            watch = group;
            return observations.isNoop() ? group : new Observed(group, observe(name, key.group(), group.tags()));
        } catch (RuntimeException e) {
            warn(e);
            return watch;
        }
    }

    @Override
    public void jobSeen(String name, long lastSuccess) {
        try {
            jobs.seen(name, lastSuccess);
        } catch (RuntimeException e) {
            warn(e);
        }
    }

    private GroupMeters register(Key key) {
        return new GroupMeters(registry, tags.and("group", key.group(), "mode", GroupMeters.tagOf(key.mode())));
    }

    /** Takes its parent from the calling thread, and opens no scope there, since the wait may end on another. */
    private Observation observe(String name, String group, Tags all) {
        Observation observation = Observation.createNotStarted("holdfast.acquire", observations)
                .contextualName("acquire " + group)
                .highCardinalityKeyValue("holdfast.name", name);
        all.forEach(tag -> observation.lowCardinalityKeyValue(tag.getKey(), tag.getValue()));
        return observation.start();
    }

    private void warn(RuntimeException failure) {
        if (!warned.getAndSet(true)) {
            log.warn("A lock call could not be measured. Locks still work; this is logged only once.", failure);
        }
    }

    private record Key(String group, LockMode mode) {}

    private final class Observed implements Watch {
        private final GroupMeters group;
        private final Observation observation;

        Observed(GroupMeters group, Observation observation) {
            this.group = group;
            this.observation = observation;
        }

        @Override
        public void waitEnded(Result result, long nanos, @Nullable Throwable failure) {
            group.waitEnded(result, nanos, failure);
            try {
                observation.lowCardinalityKeyValue("outcome", GroupMeters.tagOf(result));
                if (result == Result.FAILED && failure != null) {
                    observation.error(failure);
                }
                observation.stop();
            } catch (RuntimeException e) {
                warn(e);
            }
        }

        @Override
        public void leaseBegan() {
            group.leaseBegan();
        }

        @Override
        public void renewalEnded(boolean confirmed) {
            group.renewalEnded(confirmed);
        }

        @Override
        public void leaseEnded(long nanos, LeaseLoss.@Nullable Reason loss) {
            group.leaseEnded(nanos, loss);
        }

        @Override
        public void foundLost() {
            group.foundLost();
        }
    }
}
