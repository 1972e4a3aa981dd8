package dev.holdfast.jdbc.store;

import dev.holdfast.spi.Store;
import dev.holdfast.util.Fields;
import java.util.List;
import java.util.Locale;

/** News for the client of a request or a grant. It is stored as {@link Fields}: a verb, the name, the id and details. */
record Message(Route route, String recipient, String text) {
    /** How a client can be reached. */
    enum Route {
        NOTIFY,
        POLL;

        static Route parse(String word) {
            return word.equals("notify") ? NOTIFY : POLL;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Message wake(Route route, String name, String id) {
        return new Message(route, clientOf(id), Fields.join(List.of("wake", name, id)));
    }

    static Message revoked(Route route, String name, String id, long token, String reason) {
        return new Message(
                route, clientOf(id), Fields.join(List.of("revoked", name, id, Long.toString(token), reason)));
    }

    /** Passes a message's text on. One that it does not know is dropped. */
    static void deliver(String text, Store.Listener listener) {
        List<String> fields = Fields.split(text);
        if (fields.get(0).equals("wake") && fields.size() >= 3) {
            listener.wake(fields.get(1), fields.get(2));
        } else if (fields.get(0).equals("revoked")
                && fields.size() >= 5
                && fields.get(3).matches("\\d{1,18}")) {
            listener.revoked(fields.get(1), fields.get(2), Long.parseLong(fields.get(3)), fields.get(4));
        }
    }

    private static String clientOf(String id) {
        return id.substring(0, Math.max(id.lastIndexOf(':'), 0));
    }
}
