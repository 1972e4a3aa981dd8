package dev.holdfast.example;

import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import java.util.OptionalInt;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
    private final Orders orders;

    OrderController(Orders orders) {
        this.orders = orders;
    }

    @PostMapping("/orders/{sku:[\\w-]{1,64}}")
    ResponseEntity<String> place(@PathVariable String sku) {
        OptionalInt item = orders.place(sku);
        return item.isPresent()
                ? reply(HttpStatus.CREATED, "item " + item.getAsInt())
                : reply(HttpStatus.GONE, "sold out");
    }

    @ExceptionHandler({LockTimeoutException.class, StoreUnavailableException.class})
    ResponseEntity<String> notLocked() {
        return reply(HttpStatus.SERVICE_UNAVAILABLE, "busy, try again");
    }

    /** The fence has probably rolled the sale back. But a loss just after the commit is reported too. */
    @ExceptionHandler(LeaseLostException.class)
    ResponseEntity<String> lost() {
        return reply(HttpStatus.INTERNAL_SERVER_ERROR, "interrupted, check your orders");
    }

    private static ResponseEntity<String> reply(HttpStatus status, String text) {
        return ResponseEntity.status(status).body(text + "\n");
    }
}
