package dev.holdfast.example;

/** The database refused a write, because a later holder of the lock had been there. */
final class StaleTokenException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StaleTokenException(long token) {
        super("The token " + token + " is no longer the highest");
    }
}
