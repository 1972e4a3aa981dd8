package dev.holdfast.redis.store;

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
}
