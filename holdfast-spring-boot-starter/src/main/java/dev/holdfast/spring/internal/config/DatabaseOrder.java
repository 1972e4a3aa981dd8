package dev.holdfast.spring.internal.config;

import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Has a client on SQL made after the migrations, which may bring its tables or insist on an empty schema, and closed before
 * its {@code DataSource}. Boot's own marker for this would hold back a client on Redis too.
 */
public record DatabaseOrder(Environment environment, String client) implements BeanFactoryPostProcessor {
    private static final Set<String> MIGRATIONS =
            Set.of("flywayInitializer", "liquibase", "dataSourceScriptDatabaseInitializer");

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        String uri = environment.getProperty("holdfast.uri", "").strip();
        String source = uri.isEmpty() ? environment.getProperty("holdfast.data-source", "") : "";
        if (beans.containsBeanDefinition(client) && (uri.startsWith("jdbc:") || !source.isBlank())) {
            BeanDefinition definition = beans.getBeanDefinition(client);
            String[] before = Stream.concat(MIGRATIONS.stream(), Stream.of(source))
                    .filter(beans::containsBean)
                    .toArray(String[]::new);
            definition.setDependsOn(StringUtils.concatenateStringArrays(definition.getDependsOn(), before));
        }
    }
}
