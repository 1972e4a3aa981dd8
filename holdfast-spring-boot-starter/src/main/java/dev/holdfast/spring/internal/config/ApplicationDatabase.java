package dev.holdfast.spring.internal.config;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.jdbc.HoldfastJdbc;
import dev.holdfast.util.Text;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.context.ApplicationContext;

/** The application's {@code DataSource} as the store. */
final class ApplicationDatabase {
    private ApplicationDatabase() {}

    static Holdfast.Builder builder(ApplicationContext context, String bean, String parameters) {
        if (!context.containsBean(bean) || !context.isTypeMatch(bean, DataSource.class)) {
            throw new ConfigurationException("holdfast.data-source is " + Text.quote(bean)
                    + ", which is not the name of a DataSource bean. The beans are "
                    + List.of(context.getBeanNamesForType(DataSource.class)) + ".");
        }
        return HoldfastJdbc.builder(context.getBean(bean, DataSource.class), parameters);
    }
}
