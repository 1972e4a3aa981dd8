package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the health indicator and the {@code holdfast} endpoint, where Actuator is present. */
@AutoConfiguration(after = HoldfastAutoConfiguration.class)
@ConditionalOnSingleCandidate(Holdfast.class)
public final class HoldfastActuatorAutoConfiguration {
    private static final String INDICATOR = "holdfastHealthIndicator";

    HoldfastActuatorAutoConfiguration() {}

    /** Asks the store about a name that nobody holds, which goes the way of a lock call and writes nothing. */
    private static void ask(Holdfast holdfast) {
        holdfast.getMutex("holdfast:health").holder();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator("holdfast")
    static class Boot3Health {

        @Bean(INDICATOR)
        @ConditionalOnMissingBean(name = INDICATOR)
        org.springframework.boot.actuate.health.HealthIndicator indicator(Holdfast holdfast) {
            return new org.springframework.boot.actuate.health.AbstractHealthIndicator("Holdfast's store is down") {
                @Override
                protected void doHealthCheck(org.springframework.boot.actuate.health.Health.Builder health) {
                    ask(holdfast);
                    health.up();
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
    @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator("holdfast")
    static class Boot4Health {

        @Bean(INDICATOR)
        @ConditionalOnMissingBean(name = INDICATOR)
        org.springframework.boot.health.contributor.HealthIndicator indicator(Holdfast holdfast) {
            return new org.springframework.boot.health.contributor.AbstractHealthIndicator("Holdfast's store is down") {
                @Override
                protected void doHealthCheck(org.springframework.boot.health.contributor.Health.Builder health) {
                    ask(holdfast);
                    health.up();
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Endpoint {

        @Bean
        @ConditionalOnAvailableEndpoint
        HoldfastEndpoint holdfastEndpoint(Holdfast holdfast) {
            return new HoldfastEndpoint(holdfast);
        }
    }
}
