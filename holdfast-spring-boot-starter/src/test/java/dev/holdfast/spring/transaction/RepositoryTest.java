package dev.holdfast.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.transaction.JpaTest.Item;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.ComponentScan.Filter;
import org.springframework.context.annotation.FilterType;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** A Spring Data repository is an interface behind a proxy of its own. */
class RepositoryTest {
    private static final App app = new App().start(JpaTest.Database.class, Repositories.class);

    private final Items items = app.bean(Items.class);
    private final JdbcTemplate jdbc = new JdbcTemplate(app.bean(DataSource.class));

    @BeforeEach
    void tenInStock() {
        jdbc.execute("drop table if exists item; create table item(id int primary key, remaining int)");
        jdbc.execute("insert into item values (1, 10)");
    }

    @AfterAll
    static void close() {
        app.close();
    }

    @Test
    void queriesAndInheritedMethodsTakeTheirLock() {
        CrudRepository<Item, Integer> general = items;
        List<Runnable> calls = List.of(() -> items.sell(1), () -> items.findById(1), () -> general.findById(1));

        try (Lease other = app.takeElsewhere("item:1")) {
            calls.forEach(call ->
                    assertThatExceptionOfType(LockTimeoutException.class).isThrownBy(call::run));
        }
        calls.forEach(Runnable::run);

        assertThat(remaining()).isEqualTo(9);
    }

    @Test
    void aLostLeaseRollsTheRepositorysTransactionBack() {
        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> items.sellAnd(() -> app.store.forceRelease("item:1")));

        assertThat(remaining()).isEqualTo(10);
    }

    @Test
    void aStageKeepsItsDeclaredType() {
        try (Lease other = app.takeElsewhere("item:1")) {
            assertThat(items.sellUnlessBusy().join()).isEmpty();
        }
        assertThat(items.sellUnlessBusy().join()).contains(1);
    }

    private int remaining() {
        return jdbc.queryForObject("select remaining from item", Integer.class);
    }

    interface Items extends CrudRepository<Item, Integer> {
        @Modifying
        @Transactional
        @Query(value = "update item set remaining = remaining - 1 where id = ?1", nativeQuery = true)
        @WithLock(name = "item", key = "#id", waitFor = "0s")
        int sell(int id);

        @Override
        @WithLock(name = "item", key = "#id", waitFor = "0s")
        Optional<Item> findById(Integer id);

        @Transactional
        @WithLock(name = "item:1")
        default void sellAnd(Runnable then) {
            sell(1);
            then.run();
        }

        @WithLock(name = "item:1", skipIfBusy = true)
        default CompletableFuture<Optional<Integer>> sellUnlessBusy() {
            return CompletableFuture.completedFuture(Optional.of(sell(1)));
        }
    }

    @EnableJpaRepositories(
            considerNestedRepositories = true,
            includeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = Items.class))
    static class Repositories {}
}
