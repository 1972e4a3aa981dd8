package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Admin;
import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.LockHolder;
import dev.holdfast.LockMode;
import dev.holdfast.LockState;
import dev.holdfast.LockWaiter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.lang.Nullable;

/**
 * Lists the holders and waiters of all clients, a page at a time. A name is a parameter and not a path segment, since
 * it may hold any character. Spring's {@code Nullable} is the one mark of an optional parameter that Boot 3 and 4 share.
 */
@Endpoint(id = "holdfast")
class HoldfastEndpoint {
    private static final int DEFAULT_LIMIT = 100;
    private static final int HIGHEST_LIMIT = 1000;

    private final Holdfast holdfast;
    final HistoryViews past;

    HoldfastEndpoint(Holdfast holdfast) {
        this.holdfast = holdfast;
        past = new HistoryViews(holdfast);
    }

    @ReadOperation
    public Map<String, Object> locks(
            @Nullable String name, @Nullable String pattern, @Nullable Integer limit, @Nullable String cursor) {
        int most = checked(limit);
        if (name != null && (pattern != null || cursor != null)) {
            throw invalid("A name does not go with a pattern or a cursor. Give one or the other.");
        }
        try {
            if (name != null) {
                return page(List.of(holdfast.admin().inspect(name)), Optional.empty());
            }
            Admin.Page page =
                    holdfast.admin().list(pattern == null ? "*" : pattern, most, cursor == null ? "" : cursor);
            return page(page.locks(), page.next());
        } catch (IllegalArgumentException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
    }

    /** Serves {@code /history} and {@code /contention}. Any other view is not found. */
    @ReadOperation
    public @Nullable Map<String, Object> view(
            @Selector String view,
            @Nullable String name,
            @Nullable String pattern,
            @Nullable String since,
            @Nullable String at,
            @Nullable Integer limit) {
        if (name != null && pattern != null) {
            throw invalid("A name does not go with a pattern. Give one or the other.");
        }
        if (at != null && view.equals("contention")) {
            throw invalid("Contention is of the period that ends now. Leave out at.");
        }
        String names = name != null ? HistoryViews.patternOf(name) : pattern != null ? pattern : "*";
        try {
            return switch (view) {
                case "history" -> OperationResponseBody.of(past.history(names, since, at, checked(limit)));
                case "contention" -> OperationResponseBody.of(past.contention(names, since, checked(limit)));
                default -> null;
            };
        } catch (IllegalArgumentException | ConfigurationException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
    }

    private static int checked(@Nullable Integer limit) {
        if (limit != null && (limit < 1 || limit > HIGHEST_LIMIT)) {
            throw invalid("The limit must be 1 to " + HIGHEST_LIMIT + ".");
        }
        return limit == null ? DEFAULT_LIMIT : limit;
    }

    private static InvalidEndpointRequestException invalid(String message) {
        return new InvalidEndpointRequestException(message, message);
    }

    private static Map<String, Object> page(List<LockState> locks, Optional<String> next) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("locks", locks.stream().map(HoldfastEndpoint::lock).toList());
        next.ifPresent(value -> json.put("next", value));
        // This type has Boot use its own JSON settings, and not the application's.
        return OperationResponseBody.of(json);
    }

    private static Map<String, Object> lock(LockState lock) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", lock.name());
        lock.mode().ifPresent(value -> json.put("mode", text(value)));
        lock.size().ifPresent(value -> json.put("size", value));
        json.put(
                "holders", lock.holders().stream().map(HoldfastEndpoint::holder).toList());
        json.put(
                "waiters", lock.waiters().stream().map(HoldfastEndpoint::waiter).toList());
        return json;
    }

    private static Map<String, Object> holder(LockHolder holder) {
        Map<String, Object> json = new LinkedHashMap<>();
        holder.clientName().ifPresent(value -> json.put("clientName", value));
        holder.host().ifPresent(value -> json.put("host", value));
        holder.pid().ifPresent(value -> json.put("pid", value));
        holder.thread().ifPresent(value -> json.put("thread", value));
        holder.since().ifPresent(value -> json.put("since", value.toString()));
        json.put("mode", text(holder.mode()));
        json.put("permits", holder.permits());
        // As text, because JavaScript would round a large number.
        holder.token().ifPresent(value -> json.put("token", Long.toString(value)));
        holder.leaseId().ifPresent(value -> json.put("leaseId", value));
        holder.remaining().ifPresent(value -> json.put("remainingMillis", value.toMillis()));
        return json;
    }

    private static Map<String, Object> waiter(LockWaiter waiter) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("clientName", waiter.clientName());
        json.put("host", waiter.host());
        json.put("pid", waiter.pid());
        json.put("thread", waiter.thread());
        json.put("since", waiter.since().toString());
        json.put("mode", text(waiter.mode()));
        json.put("permits", waiter.permits());
        return json;
    }

    private static String text(LockMode mode) {
        return mode.name().toLowerCase(Locale.ROOT);
    }
}
