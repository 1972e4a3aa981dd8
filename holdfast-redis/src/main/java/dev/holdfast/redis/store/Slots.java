package dev.holdfast.redis.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Text;
import io.lettuce.core.cluster.SlotHash;

/** Hash tags that lead to a given cluster slot. The table is built only for a client that needs it. */
final class Slots {
    private static final int[] SMALLEST = new int[SlotHash.SLOT_COUNT];

    static {
        for (int tag = 1, missing = SMALLEST.length; missing > 0; tag++) {
            int slot = SlotHash.getSlot(Integer.toString(tag));
            if (SMALLEST[slot] == 0) {
                SMALLEST[slot] = tag;
                missing--;
            }
        }
    }

    private Slots() {}

    /** Returns the smallest positive number that hashes to this slot. */
    static String tag(int slot) {
        return Integer.toString(SMALLEST[slot]);
    }

    /** Refuses a prefix that would scatter the keys of one name. A whole tag in it only puts all names in one slot. */
    static void checkPrefix(RedisSettings settings) {
        String prefix = settings.prefix();
        int open = prefix.indexOf('{');
        if (open >= 0 && (settings.redisson() || prefix.indexOf('}', open) <= open + 1)) {
            throw new ConfigurationException("The prefix " + Text.quote(prefix) + " has a brace that puts the keys of"
                    + " one lock in different slots. Choose a prefix without braces.");
        }
    }
}
