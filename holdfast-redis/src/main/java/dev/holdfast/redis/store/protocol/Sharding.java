package dev.holdfast.redis.store.protocol;

/** Whether one script call may touch only one slot, which also decides where tokens are counted. */
public enum Sharding {
    /** Calls mix slots, and all names have one counter. */
    NONE,
    /** The server refuses a call that mixes slots, and each slot has a counter. */
    REQUIRED,
    /** Only the URI says so. Other clients may use the one counter, so that is kept in step with the slot's. */
    CHOSEN
}
