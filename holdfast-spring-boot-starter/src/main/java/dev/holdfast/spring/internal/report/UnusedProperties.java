package dev.holdfast.spring.internal.report;

import dev.holdfast.spring.internal.config.HoldfastProperties;
import java.util.List;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Warns of {@code holdfast.*} properties that are set and do nothing. It logs names only, since values may be secret. */
final class UnusedProperties {
    private static final Logger log = LoggerFactory.getLogger(UnusedProperties.class);

    /** These also serve an application's own client. Its store is compared with the URI instead. */
    private static final List<String> FOR_ANY_CLIENT =
            List.of("holdfast.uri", "holdfast.shutdown-grace", "holdfast.fence", "holdfast.metrics", "holdfast.web");

    private UnusedProperties() {}

    /** Passes over environment variables and system properties, which other programs share. */
    static void warnOfUnknown(Environment environment) {
        try {
            bind(environment, new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter()));
        } catch (BindException e) {
            if (e.getCause() instanceof UnboundConfigurationPropertiesException unknown) {
                log.warn(
                        "Holdfast has no such properties, and ignores them: {}. Check their spelling.",
                        unknown.getUnboundProperties().stream()
                                .map(ConfigurationProperty::getName)
                                .toList());
            }
        }
    }

    static void warnOfClientSettings(Environment environment) {
        TreeSet<String> ignored = new TreeSet<>();
        bind(environment, new BindHandler() {
            @Override
            public Object onSuccess(
                    ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
                ConfigurationProperty property = context.getConfigurationProperty();
                if (property != null
                        && FOR_ANY_CLIENT.stream().noneMatch(property.getName().toString()::startsWith)) {
                    ignored.add(property.getName().toString());
                }
                return result;
            }
        });
        if (!ignored.isEmpty()) {
            log.warn(
                    "The application defines its own Holdfast bean, so these have no effect unless that bean reads"
                            + " them: {}. Remove them, or replace the bean with a HoldfastBuilderCustomizer.",
                    ignored);
        }
    }

    private static void bind(Environment environment, BindHandler handler) {
        Binder.get(environment).bind("holdfast", Bindable.of(HoldfastProperties.class), handler);
    }
}
