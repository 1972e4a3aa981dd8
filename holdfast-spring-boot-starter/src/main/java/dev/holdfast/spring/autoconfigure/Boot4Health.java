package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The health indicator in Boot 4's types. {@code Boot3Health} differs only in its imports. */
@ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
@ConditionalOnEnabledHealthIndicator("holdfast")
final class Boot4Health {

    @Bean(HoldfastActuatorAutoConfiguration.INDICATOR)
    @ConditionalOnMissingBean(name = HoldfastActuatorAutoConfiguration.INDICATOR)
    HealthIndicator indicator(Holdfast holdfast) {
        return new AbstractHealthIndicator("Holdfast's store is down") {
            @Override
            protected void doHealthCheck(Health.Builder health) {
                HoldfastActuatorAutoConfiguration.ask(holdfast);
                health.up();
            }
        };
    }
}
