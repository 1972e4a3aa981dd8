package dev.holdfast.redis.store.protocol;

import dev.holdfast.spi.HistoryStore.Page;
import java.util.List;

/** The operations of {@code history.lua}. */
public final class HistoryOperations {
    private static final int FIRST_PAGE = 5;

    private final RespArguments key;

    public HistoryOperations(KeyLayout keys) {
        key = new RespArguments(keys.history());
    }

    public Operation<Long> open() {
        return ScriptOperations.admin("history", key, Long.class::cast, "open");
    }

    public Operation<Page> append(String text, long keepMillis, long maxBytes) {
        return ScriptOperations.admin(
                "history",
                key,
                HistoryOperations::page,
                "append",
                text,
                Long.toString(keepMillis),
                Long.toString(maxBytes));
    }

    public Operation<Page> read(String cursor) {
        return ScriptOperations.admin("history", key, HistoryOperations::page, "read", cursor);
    }

    private static Page page(Object reply) {
        List<?> parts = (List<?>) reply;
        long now = (Long) parts.get(1);
        long cutAt = (Long) parts.get(2) * 1000;
        if (parts.size() < FIRST_PAGE) {
            return Page.empty(cutAt, now);
        }
        StringBuilder text = new StringBuilder();
        for (int i = parts.size() - 1; i >= FIRST_PAGE; i--) {
            text.append((String) parts.get(i));
        }
        long next = (Long) parts.get(3);
        return new Page(
                text.toString(), next == 0 ? "" : Long.toString(next), ((Long) parts.get(4) + 1) * 1000, cutAt, now);
    }
}
