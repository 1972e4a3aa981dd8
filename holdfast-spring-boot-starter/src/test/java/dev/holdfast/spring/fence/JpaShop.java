package dev.holdfast.spring.fence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastFenceAutoConfiguration;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PostUpdate;
import jakarta.persistence.PreUpdate;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/**
 * An instance of a JPA shop that does only what the README says. Its arguments are properties. Each line of input sells
 * one item, and names the point at which the sale is to wait for a further line.
 */
@EnableTransactionManagement
public class JpaShop {
    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private static String stopAt;

    public static void main(String[] properties) throws IOException {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            TestPropertyValues.of(properties).applyTo(context);
            context.register(
                    JpaShop.class,
                    Sales.class,
                    HoldfastAutoConfiguration.class,
                    HoldfastAnnotationAutoConfiguration.class,
                    HoldfastFenceAutoConfiguration.class);
            context.refresh();
            System.out.println("ready");
            while ((stopAt = INPUT.readLine()) != null) {
                try {
                    context.getBean(Sales.class).sell();
                    System.out.println("result sold");
                } catch (RuntimeException e) {
                    e.printStackTrace();
                    System.out.println("result " + e.getClass().getSimpleName());
                }
            }
        }
    }

    static void reach(String point) {
        if (point.equals(stopAt)) {
            System.out.println("stopped");
            try {
                INPUT.readLine();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Bean
    DataSource dataSource(@Value("${url}") String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        return pool;
    }

    @Bean
    LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
        LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
        factory.setDataSource(dataSource);
        factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        factory.setManagedTypes(PersistenceManagedTypes.of(Item.class.getName(), Sale.class.getName()));
        return factory;
    }

    @Bean
    JpaTransactionManager transactionManager(EntityManagerFactory factory) {
        return new JpaTransactionManager(factory);
    }

    static class Sales {
        @PersistenceContext
        EntityManager entities;

        @Transactional
        @WithLock(name = "stock", waitFor = "30s")
        public void sell() {
            reach("before the read");
            Item item = entities.find(Item.class, 1);
            reach("after the read");
            item.remaining--;
            entities.persist(new Sale());
        }
    }

    @Entity(name = "item")
    static class Item {
        @Id
        int id;

        int remaining;

        @PreUpdate
        void flushing() {
            reach("during the flush");
        }

        @PostUpdate
        void flushed() {
            reach("after the flush");
        }
    }

    @Entity(name = "sale")
    static class Sale {
        @Id
        String id = UUID.randomUUID().toString();
    }
}
