package dev.holdfast.example;

import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import java.util.OptionalInt;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Orders {
    private static final Logger log = LoggerFactory.getLogger(Orders.class);

    private final Stock stock;

    Orders(Stock stock) {
        this.stock = stock;
    }

    /** Returns the number of the item that was sold, or empty if there is none left. */
    @WithLock(name = "stock", key = "#sku", waitFor = "${shop.wait:10s}")
    @Transactional
    public OptionalInt place(String sku) {
        return stock.sellOne(sku);
    }

    /** Like {@link #place}, but a request that is sent twice, as by a double click, buys one item. */
    @Idempotent(name = "order", key = "#requestId", waitFor = "${shop.wait:10s}")
    @WithLock(name = "stock", key = "#sku", waitFor = "${shop.wait:10s}")
    @Transactional
    public OptionalInt placeOnce(UUID requestId, String sku) {
        return stock.sellOne(sku);
    }

    @RunOnce(name = "sales-report")
    @Scheduled(cron = "0 * * * * *", zone = "UTC")
    public void report() {
        log.info("Sold so far: {}", stock.sold());
    }
}
