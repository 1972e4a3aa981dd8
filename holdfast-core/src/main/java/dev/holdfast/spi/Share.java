package dev.holdfast.spi;

import dev.holdfast.LockMode;

/**
 * How much of a name a request wants or a grant has.
 *
 * @param permits 1 unless the mode is {@link LockMode#PERMITS}
 * @param size of the semaphore; 1 for the other modes
 */
public record Share(LockMode mode, int permits, int size) {
    public static final Share EXCLUSIVE = new Share(LockMode.EXCLUSIVE, 1, 1);
    public static final Share READ = new Share(LockMode.READ, 1, 1);

    /** Reads what {@link #toString()} wrote. What it does not know counts as exclusive. */
    public static Share parse(String text) {
        if (text.matches("p\\d{1,9}/\\d{1,9}")) {
            int slash = text.indexOf('/');
            return new Share(
                    LockMode.PERMITS,
                    Integer.parseInt(text.substring(1, slash)),
                    Integer.parseInt(text.substring(slash + 1)));
        }
        return text.equals("r") ? READ : EXCLUSIVE;
    }

    /** Tells whether this can be granted beside {@code taken}, which is the sum of the others' shares. */
    public boolean fitsBeside(Share taken) {
        return mode == taken.mode
                && (mode == LockMode.READ
                        || (mode == LockMode.PERMITS && size == taken.size && permits + taken.permits <= size));
    }

    /** Tells whether both are of a semaphore, and give it different sizes. */
    public boolean disagreesWith(Share other) {
        return mode == LockMode.PERMITS && other.mode == mode && size != other.size;
    }

    /** Returns the sum of two shares. Those that cannot be added leave room for nothing. */
    public Share plus(Share other) {
        if (!fitsBeside(other)) {
            return EXCLUSIVE;
        }
        return mode == LockMode.READ ? this : new Share(mode, permits + other.permits, size);
    }

    /** Returns the form in which stores keep it: {@code x}, {@code r} or {@code p<permits>/<size>}. */
    @Override
    public String toString() {
        return switch (mode) {
            case EXCLUSIVE -> "x";
            case READ -> "r";
            case PERMITS -> "p" + permits + "/" + size;
        };
    }
}
