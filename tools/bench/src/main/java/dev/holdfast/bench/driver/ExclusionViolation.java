package dev.holdfast.bench.driver;

/** Two workers held one lock at once, so no figure of this subject means anything. */
public final class ExclusionViolation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ExclusionViolation(String message) {
        super(message);
    }
}
