package dev.holdfast.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.LeaseLostException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.WithLock;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PostUpdate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.ServletWebRequest;

/** Hibernate writes only when the transaction commits, after the locked method has returned. */
class JpaTest {
    private static final App app = new App().start(Database.class, Shop.class);
    private static final List<Boolean> lockedAtWrite = new CopyOnWriteArrayList<>();

    private final Shop shop = app.bean(Shop.class);
    private final JdbcTemplate jdbc = new JdbcTemplate(app.bean(DataSource.class));

    @BeforeEach
    void tenInStock() {
        jdbc.execute("drop table if exists item; create table item(id int primary key, remaining int)");
        jdbc.execute("insert into item values (1, 10)");
        lockedAtWrite.clear();
    }

    @AfterEach
    void nothingStaysHeld() {
        assertThat(app.isLocked("stock")).isFalse();
    }

    @AfterAll
    static void close() {
        app.close();
    }

    @Test
    void theFlushIsUnderTheLock() {
        shop.sell(entities -> {});

        assertThat(lockedAtWrite).containsExactly(true);
        assertThat(remaining()).isEqualTo(9);
    }

    @Test
    void soIsThatOfAnOuterTransaction() {
        new TransactionTemplate(app.bean(JpaTransactionManager.class)).executeWithoutResult(status -> {
            shop.sell(entities -> {});
            shop.sell(entities -> {});
            assertThat(lockedAtWrite).isEmpty();
        });

        assertThat(lockedAtWrite).containsExactly(true);
        assertThat(remaining()).isEqualTo(8);
    }

    @Test
    void aLostLeaseRollsBackWhatWasFlushed() {
        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> shop.sell(entities -> {
                    entities.flush();
                    app.store.forceRelease("stock");
                }));

        assertThat(remaining()).isEqualTo(10);
    }

    /** The manual warns of this, and gives the cure. */
    @Test
    void anEntityThatTheRequestLoadedBeforeTheLockIsStaleUntilRefreshed() {
        OpenEntityManagerInViewInterceptor view = new OpenEntityManagerInViewInterceptor();
        view.setEntityManagerFactory(app.bean(EntityManagerFactory.class));
        ServletWebRequest request = new ServletWebRequest(new MockHttpServletRequest());
        view.preHandle(request);
        try {
            Item early = shop.look();
            jdbc.update("update item set remaining = 5");

            shop.sell(entities -> {
                assertThat(early.remaining).isEqualTo(9);
                entities.refresh(early);
                assertThat(early.remaining).isEqualTo(5);
            });
        } finally {
            view.afterCompletion(request, null);
        }
    }

    private Integer remaining() {
        return jdbc.queryForObject("select remaining from item", Integer.class);
    }

    @Entity(name = "item")
    static class Item {
        @Id
        int id;

        int remaining;

        @PostUpdate
        void written() {
            lockedAtWrite.add(app.isLocked("stock"));
        }
    }

    static class Shop {
        @PersistenceContext
        EntityManager entities;

        public Item look() {
            return entities.find(Item.class, 1);
        }

        @Transactional
        @WithLock(name = "stock")
        public void sell(Consumer<EntityManager> then) {
            look().remaining--;
            then.accept(entities);
        }
    }

    @EnableTransactionManagement
    static class Database {
        @Bean
        DataSource dataSource() {
            return new EmbeddedDatabaseBuilder()
                    .setType(EmbeddedDatabaseType.H2)
                    .generateUniqueName(true)
                    .build();
        }

        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Item.class.getName()));
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }
}
