package dev.holdfast.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;

/**
 * With {@code holdfast.web.problem-details=true}, has the controllers of Spring MVC and WebFlux answer 409 for a busy
 * lock and 503 for an unreachable store.
 */
@AutoConfiguration
@ConditionalOnWebApplication
@ConditionalOnProperty(name = "holdfast.web.problem-details", havingValue = "true")
public final class HoldfastWebAutoConfiguration {

    HoldfastWebAutoConfiguration() {}

    @Bean
    ProblemDetailsAdvice holdfastProblemDetails() {
        return new ProblemDetailsAdvice();
    }
}
