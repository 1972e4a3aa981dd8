package dev.holdfast.example;

import java.util.OptionalInt;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The protected resource. It knows nothing of locks or tokens. */
@Repository
class Stock {
    private final JdbcClient jdbc;

    Stock(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Reads, decides and writes, which is safe only for one caller at a time. */
    public OptionalInt sellOne(String sku) {
        int item = jdbc.sql("select remaining from stock where sku = ?")
                .param(sku)
                .query(Integer.class)
                .optional()
                .orElse(0);
        if (item == 0) {
            return OptionalInt.empty();
        }
        jdbc.sql("update stock set remaining = ? where sku = ?")
                .params(item - 1, sku)
                .update();
        jdbc.sql("insert into orders (sku, item) values (?, ?)")
                .params(sku, item)
                .update();
        return OptionalInt.of(item);
    }

    public int sold() {
        return jdbc.sql("select count(*) from orders").query(Integer.class).single();
    }
}
