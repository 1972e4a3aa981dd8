package dev.holdfast.spi;

import dev.holdfast.ConfigurationException;
import dev.holdfast.LockMode;
import java.util.List;

/**
 * How much of a name a request wants or a grant has.
 *
 * @param permits 1 unless the mode is {@link LockMode#PERMITS}
 * @param size of the semaphore; 1 for the other modes
 */
public record Share(LockMode mode, int permits, int size) {
    public static final Share EXCLUSIVE = new Share(LockMode.EXCLUSIVE, 1, 1);
    public static final Share READ = new Share(LockMode.READ, 1, 1);

    /** The sum of no shares, beside which anything fits. */
    public static final Share NONE = new Share(LockMode.READ, 0, 0);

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
        return taken.equals(NONE)
                || (mode == taken.mode
                        && (mode == LockMode.READ
                                || (mode == LockMode.PERMITS
                                        && size == taken.size
                                        && permits + taken.permits <= size)));
    }

    /** Returns how many at the front of a queue fit beside this sum of shares, and beside each other. */
    public int admits(List<Share> queue) {
        Share taken = this;
        int count = 0;
        while (count < queue.size() && queue.get(count).fitsBeside(taken)) {
            taken = taken.plus(queue.get(count++));
        }
        return count;
    }

    /** Returns the failure of a request for this share, which {@linkplain #disagreesWith disagrees} on the size. */
    public ConfigurationException wrongSize(int inUse) {
        return new ConfigurationException("this client gives the semaphore " + size + " permits, but it is in use with "
                + inUse + ". Give every client the same size, or use a new name for the new size.");
    }

    /** Tells whether both are of a semaphore, and give it different sizes. */
    public boolean disagreesWith(Share other) {
        return mode == LockMode.PERMITS && other.mode == mode && size != other.size;
    }

    /** Returns the sum of two shares. Those that cannot be added leave room for nothing. */
    public Share plus(Share other) {
        if (equals(NONE)) {
            return other;
        }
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
