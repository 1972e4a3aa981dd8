package dev.holdfast.redis.store.protocol;

import dev.holdfast.spi.Store;
import dev.holdfast.util.Fields;
import java.util.function.Consumer;

/** Reads what the scripts publish to a client: a verb, a request id and details, then a new line and the lock's key. */
public final class MessageParser {

    private MessageParser() {}

    /** Passes a message on. One that it does not know is dropped, as any message may be. */
    public static void deliver(String message, KeyLayout keys, Store.Listener listener, Consumer<String> onEcho) {
        int end = message.indexOf('\n');
        String[] words = message.substring(0, Math.max(end, 0)).split(" ", 4);
        if (words.length < 3) {
            return;
        }
        String name = keys.nameOf(message.substring(end + 1));
        long token = token(words[2]);
        if (words[0].equals("wake")) {
            listener.wake(name, words[1]);
        } else if (words[0].equals("echo")) {
            onEcho.accept(name);
        } else if (words[0].equals("revoked") && token >= 0 && words.length == 4) {
            listener.revoked(name, words[1], token, Fields.unescape(words[3]));
        }
    }

    private static long token(String word) {
        try {
            return word.isEmpty() ? -1 : Long.parseLong(word);
        } catch (NumberFormatException notOurs) {
            return -1;
        }
    }
}
