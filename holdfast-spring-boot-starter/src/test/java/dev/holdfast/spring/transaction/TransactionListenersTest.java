package dev.holdfast.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.LeaseLostException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.WithLock;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

class TransactionListenersTest {
    @AutoClose
    private final App app = new App();

    @Test
    void aManagerWithAnImmutableListKeepsItsListenersAndGetsOurs() {
        List<String> heard = new ArrayList<>();
        DataSourceTransactionManager manager =
                new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        manager.setTransactionExecutionListeners(List.of(new TransactionExecutionListener() {
            @Override
            public void afterRollback(TransactionExecution transaction, Throwable failure) {
                heard.add("rollback");
            }
        }));
        app.context().registerBean(DataSourceTransactionManager.class, () -> manager);
        Shop shop = app.start(Shop.class).bean(Shop.class);

        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> shop.sell(() -> app.store.forceRelease("stock")));

        assertThat(heard).containsExactly("rollback");
    }

    @EnableTransactionManagement
    static class Shop {
        @Transactional
        @WithLock(name = "stock")
        public void sell(Runnable work) {
            work.run();
        }
    }
}
