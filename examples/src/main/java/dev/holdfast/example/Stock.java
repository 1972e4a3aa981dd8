package dev.holdfast.example;

import java.util.OptionalInt;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The protected resource. It takes a write only with the highest token that it has seen. */
@Repository
class Stock {
    private final JdbcClient jdbc;

    Stock(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Shuts out every earlier holder of the lock. */
    public void fence(String sku, long token) {
        jdbc.sql("update stock set token = ? where sku = ? and token < ?")
                .params(token, sku, token)
                .update();
    }

    /** Reads, decides and writes, which is safe only for one caller at a time. A lost lease rolls it back. */
    @Transactional
    public OptionalInt sellOne(String sku, long token) {
        int item = jdbc.sql("select remaining from stock where sku = ?")
                .param(sku)
                .query(Integer.class)
                .optional()
                .orElse(0);
        if (item == 0) {
            return OptionalInt.empty();
        }
        int changed = jdbc.sql("update stock set remaining = ? where sku = ? and token = ?")
                .params(item - 1, sku, token)
                .update();
        if (changed == 0) {
            throw new StaleTokenException(token);
        }
        jdbc.sql("insert into orders (sku, item) values (?, ?)")
                .params(sku, item)
                .update();
        return OptionalInt.of(item);
    }

    public int sold() {
        return jdbc.sql("select count(*) from orders").query(Integer.class).single();
    }
}
