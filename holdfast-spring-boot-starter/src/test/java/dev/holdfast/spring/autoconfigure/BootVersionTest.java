package dev.holdfast.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.holdfast.ConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;

/** The matrix also runs this class alone on a Boot that is too old. */
class BootVersionTest {

    @Test
    void anApplicationStartsOrIsToldThatItsBootIsTooOld() {
        SpringApplication application = new SpringApplication(Empty.class);
        application.setWebApplicationType(WebApplicationType.NONE);

        if (Runners.bootIsBefore(3, 2)) {
            assertThatExceptionOfType(ConfigurationException.class)
                    .isThrownBy(application::run)
                    .withMessageContaining(
                            "needs Spring Boot 3.2 or later, but this is " + SpringBootVersion.getVersion());
        } else {
            application.run().close();
            assertThat(application.getInitializers()).hasAtLeastOneElementOfType(BootVersionCheck.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.3.12.RELEASE", "2.7.18", "3.0.13", "3.1.12"})
    void tooOld(String version) {
        assertThatExceptionOfType(ConfigurationException.class).isThrownBy(() -> BootVersionCheck.check(version));
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.2.0", "3.10.1", "4.0.0-M1", "10.0.0"})
    void newEnough(String version) {
        assertThatNoException().isThrownBy(() -> BootVersionCheck.check(version));
    }

    static class Empty {}
}
