package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.internal.client.ClientBeans;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Adds the health indicator and the {@code holdfast} endpoint, where Actuator is present. */
@AutoConfiguration(after = HoldfastAutoConfiguration.class)
@ConditionalOnSingleCandidate(Holdfast.class)
@Import({Boot3Health.class, Boot4Health.class})
public final class HoldfastActuatorAutoConfiguration {
    static final String INDICATOR = "holdfastHealthIndicator";

    HoldfastActuatorAutoConfiguration() {}

    /** Asks the store about a name that nobody holds, which goes the way of a lock call and writes nothing. */
    static void ask(Holdfast holdfast) {
        holdfast.getMutex("holdfast:health").holder();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Endpoint {

        @Bean
        @ConditionalOnAvailableEndpoint
        HoldfastEndpoint holdfastEndpoint(Holdfast holdfast, ObjectProvider<ClientBeans> clients) {
            HoldfastEndpoint endpoint = new HoldfastEndpoint(holdfast);
            clients.ifAvailable(known -> known.watchPrimary(endpoint.past::rankWaitsOf));
            return endpoint;
        }
    }
}
