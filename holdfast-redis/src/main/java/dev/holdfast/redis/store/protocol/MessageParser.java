package dev.holdfast.redis.store.protocol;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Fields;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what the scripts publish to a client: a verb, a request id and details, then a new line and the lock's key. */
public final class MessageParser {

    /** Spare tokens, whether others wait, and the attempt. */
    private static final Pattern TERMS = Pattern.compile("(\\d{1,9}) ([01]) (\\d{1,18})");
    /** Redis rounds its times down to milliseconds. */
    private static final Validity HANDED_ON =
            new Validity(true, TimeUnit.MILLISECONDS.toNanos(ScriptOperations.PLACE_MILLIS - 1));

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
        } else if (words[0].equals("granted") && token > 0 && words.length == 4) {
            Matcher terms = TERMS.matcher(words[3]);
            if (terms.matches()) {
                Answer.Granted grant = new Answer.Granted(
                        token, Integer.parseInt(terms.group(1)), terms.group(2).equals("1"), HANDED_ON);
                listener.granted(name, words[1], Long.parseLong(terms.group(3)), grant);
            }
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
