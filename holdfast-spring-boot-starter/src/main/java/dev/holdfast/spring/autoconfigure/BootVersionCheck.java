package dev.holdfast.spring.autoconfigure;

import dev.holdfast.ConfigurationException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;

/**
 * Refuses a Boot that is too old, before a class can fail to link. It is no auto-configuration, because a Boot before
 * 2.7 does not find those, and would run annotated methods with no lock.
 */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext>, Ordered {
    private static final Pattern TOO_OLD = Pattern.compile("([12]|3\\.[01])\\..*");

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        check(SpringBootVersion.getVersion());
    }

    /** An old Boot that was repackaged without its manifest does not know its version. */
    static void check(@Nullable String version) {
        if (version == null || TOO_OLD.matcher(version).matches()) {
            throw new ConfigurationException("Holdfast's starter needs Spring Boot 3.2 or later, but this is "
                    + (version == null ? "an older one" : version) + ": upgrade Boot, or use holdfast-redis alone.");
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
