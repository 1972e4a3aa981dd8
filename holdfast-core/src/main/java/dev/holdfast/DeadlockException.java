package dev.holdfast;

/**
 * This thread's wait was ended to break a deadlock, which the message describes. It still holds its other locks: unlock
 * them, so that the others can go on.
 *
 * @see Holdfast.Builder#breakDeadlocks
 */
public final class DeadlockException extends HoldfastException {
    private static final long serialVersionUID = 1L;

    /** Creates one with a message that describes the cycle. */
    public DeadlockException(String message) {
        super(message, null);
    }
}
