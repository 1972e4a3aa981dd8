package dev.holdfast;

/** The lease ended before its holder released it, so someone else may have held the lock meanwhile. */
public final class LeaseLostException extends IllegalMonitorStateException {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial") // The engine's implementation is serializable.
    private final LeaseLoss loss;

    /** Creates one for this loss. */
    public LeaseLostException(LeaseLoss loss) {
        super(loss.toString());
        this.loss = loss;
    }

    /** Returns which lease was lost, and why. */
    public LeaseLoss loss() {
        return loss;
    }
}
