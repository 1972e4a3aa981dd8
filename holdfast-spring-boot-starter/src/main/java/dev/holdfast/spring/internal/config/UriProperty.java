package dev.holdfast.spring.internal.config;

import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** One value of {@code holdfast.uri}, and where it was set. */
record UriProperty(String origin, String value) {
    private static final ConfigurationPropertyName NAME = ConfigurationPropertyName.of("holdfast.uri");

    /**
     * Returns the value that counts and, if that is {@code HOLDFAST_URI}, the one that it hides. The variable may have
     * been set for the {@code holdfast} command, whereas a profile or an argument overrides a file on purpose.
     */
    static List<UriProperty> in(Environment environment) {
        List<UriProperty> found = new ArrayList<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            ConfigurationProperty property = source.getConfigurationProperty(NAME);
            if (property == null) {
                continue;
            }
            String value = environment.resolvePlaceholders(property.getValue().toString());
            if (!(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource)) {
                found.add(new UriProperty("holdfast.uri (" + property.getOrigin() + ")", value));
                break;
            }
            found.add(new UriProperty("the environment variable HOLDFAST_URI", value));
        }
        return found;
    }
}
