package dev.holdfast.micrometer;

import dev.holdfast.Holdfast;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Limits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.observation.ObservationRegistry;
import java.util.Collection;
import java.util.List;

/**
 * Reports a client's waits and leases to Micrometer. Instances are immutable.
 *
 * <pre>{@code HoldfastMetrics.of(meterRegistry).withObservations(observationRegistry).attachTo(holdfast);}</pre>
 *
 * <p>No meter is tagged with a lock's name. The tag {@code group} is the word before the name's first colon, for the
 * first 50 such words, and otherwise {@code other}; {@link #withGroups} adds to that.
 */
public final class HoldfastMetrics {
    private final MeterRegistry meters;
    private final ObservationRegistry observations;
    private final List<String> groups;
    private final Tags tags;

    private HoldfastMetrics(MeterRegistry meters, ObservationRegistry observations, List<String> groups, Tags tags) {
        this.meters = meters;
        this.observations = observations;
        this.groups = groups;
        this.tags = tags;
    }

    /** Starts with meters in this registry, and no observations. */
    public static HoldfastMetrics of(MeterRegistry registry) {
        return new HoldfastMetrics(
                Limits.present("The meter registry", registry), ObservationRegistry.NOOP, List.of(), Tags.empty());
    }

    /** Also makes each wait an observation, and so a span, under the one that is current when the call is made. */
    public HoldfastMetrics withObservations(ObservationRegistry registry) {
        return new HoldfastMetrics(meters, Limits.present("The observation registry", registry), groups, tags);
    }

    /**
     * Tags a name with the longest of these prefixes that it starts with, if there is one.
     *
     * @throws IllegalArgumentException if a prefix is blank
     */
    public HoldfastMetrics withGroups(Collection<String> prefixes) {
        for (String prefix : Limits.present("The collection of groups", prefixes)) {
            if (Limits.present("A group", prefix).isBlank()) {
                throw new IllegalArgumentException("A group is blank. Give the start of some lock names.");
            }
        }
        return new HoldfastMetrics(meters, observations, List.copyOf(prefixes), tags);
    }

    /** Puts these tags on every meter and observation. Clients that share a registry must differ in them. */
    public HoldfastMetrics withTags(Iterable<Tag> tags) {
        return new HoldfastMetrics(meters, observations, groups, Tags.of(Limits.present("The tags object", tags)));
    }

    /**
     * Reports the calls that this client gets from now on. A client reports to one place: use a composite registry for
     * several. A filter or handler that throws is logged once, and never fails a call.
     *
     * @throws IllegalArgumentException if it is a wrapper or a mock
     */
    public void attachTo(Holdfast holdfast) {
        if (!(Limits.present("The client", holdfast) instanceof EngineAccess client)) {
            throw new IllegalArgumentException("A " + holdfast.getClass().getName()
                    + " cannot be measured. Pass the object that Holdfast.connect or Holdfast.Builder.build returned.");
        }
        client.attach(new MeteringProbe(meters, observations, new NameGroups(groups), tags));
    }
}
