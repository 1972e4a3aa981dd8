package dev.holdfast.redis.store.protocol;

import io.lettuce.core.cluster.SlotHash;

/** Hash tags that lead to a given cluster slot. The table is built only for a client that needs it. */
public final class SlotTags {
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

    private SlotTags() {}

    /** Returns the smallest positive number that hashes to this slot. */
    public static String tag(int slot) {
        return Integer.toString(SMALLEST[slot]);
    }
}
