package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import dev.holdfast.micrometer.HoldfastMetrics;
import dev.holdfast.spring.internal.client.ClientBeans;
import dev.holdfast.spring.internal.config.HoldfastProperties;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Reports the client's waits and leases to the application's meter and observation registries, if it has any. */
@AutoConfiguration(after = HoldfastAutoConfiguration.class)
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean(ClientBeans.class)
@ConditionalOnSingleCandidate(Holdfast.class)
@ConditionalOnProperty(name = "holdfast.metrics.enabled", matchIfMissing = true)
public final class HoldfastMetricsAutoConfiguration {

    HoldfastMetricsAutoConfiguration() {}

    /** Attaches once all beans exist, so that a registry may depend on a bean that uses locks. */
    @Bean
    SmartInitializingSingleton holdfastMetrics(
            ClientBeans clients,
            HoldfastProperties properties,
            ObjectProvider<MeterRegistry> meterRegistry,
            ObjectProvider<ObservationRegistry> observationRegistry) {
        return () -> {
            MeterRegistry meters = meterRegistry.getIfUnique();
            ObservationRegistry observations = observationRegistry.getIfUnique();
            if (meters != null || observations != null) {
                HoldfastMetrics metrics = HoldfastMetrics.of(meters == null ? new CompositeMeterRegistry() : meters)
                        .withObservations(observations == null ? ObservationRegistry.NOOP : observations)
                        .withGroups(properties.metrics().groups());
                clients.watchPrimary(metrics::attachTo);
            }
        };
    }
}
