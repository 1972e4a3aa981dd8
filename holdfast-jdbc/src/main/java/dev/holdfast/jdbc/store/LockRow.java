package dev.holdfast.jdbc.store;

/**
 * A name's row as it was read. A row that is missing reads as all zeros.
 *
 * @param now the database's time at the reading
 * @param version changes with every write, to a random number that is not zero
 * @param reservedBy the seniority of a client that has lost races for the row, and that others let go first
 */
record LockRow(
        long now,
        long version,
        long token,
        long lapses,
        String state,
        long mark,
        long markLapses,
        String markNote,
        long reservedBy,
        long reservedUntil) {
    static final long LONGEST_RESERVATION_MICROS = 500_000;

    static LockRow missing(long now) {
        return new LockRow(now, 0, 0, 0, "", 0, 0, "", 0, 0);
    }

    boolean exists() {
        return version != 0;
    }

    boolean isReservedBy(long seniority) {
        return reservedUntil > now && reservedBy == seniority;
    }

    /** A reservation that lies further ahead than any is made was left before the clock stepped back. */
    boolean isReservedAgainst(long seniority) {
        return reservedUntil > now && reservedUntil <= now + 2 * LONGEST_RESERVATION_MICROS && reservedBy != seniority;
    }
}
