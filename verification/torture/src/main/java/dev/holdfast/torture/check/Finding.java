package dev.holdfast.torture.check;

import dev.holdfast.torture.history.TargetLock;
import java.util.Optional;

/**
 * A moment at which a promise did not hold.
 *
 * @param excuse the fault under which this mode does not make the promise; without one, it is broken
 */
public record Finding(Promise promise, long time, Optional<TargetLock> target, String text, Optional<String> excuse) {}
