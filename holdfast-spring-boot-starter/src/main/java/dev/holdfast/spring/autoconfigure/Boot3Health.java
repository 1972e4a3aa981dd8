package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.AbstractHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The health indicator in Boot 3's types. {@code Boot4Health} differs only in its imports. */
@ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
@ConditionalOnEnabledHealthIndicator("holdfast")
final class Boot3Health {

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
