package dev.holdfast.example;

import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spring.AlreadyDoneException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
    private final Orders orders;

    OrderController(Orders orders) {
        this.orders = orders;
    }

    @PostMapping("/orders/{sku:[\\w-]{1,64}}")
    ResponseEntity<String> place(@PathVariable String sku, @RequestHeader("Idempotency-Key") Optional<UUID> requestId) {
        OptionalInt item = requestId.isPresent() ? orders.placeOnce(requestId.get(), sku) : orders.place(sku);
        return item.isPresent()
                ? reply(HttpStatus.CREATED, "item " + item.getAsInt())
                : reply(HttpStatus.GONE, "sold out");
    }

    @ExceptionHandler(AlreadyDoneException.class)
    ResponseEntity<String> duplicate() {
        return reply(HttpStatus.CONFLICT, "already ordered");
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
