package dev.holdfast.schedules;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Throws an {@link Injected} error in place of a call that the engine makes, as a full heap or stack would. {@link
 * InstrumentingLoader} puts {@link #before} in front of every such call. A quarter of those places fail in a schedule, once each.
 */
public final class InjectedErrors {
    /** Those of the schedule's own calls that may fail. It must be able to rely on the others, such as isValid. */
    private static final Pattern MAY_FAIL = Pattern.compile(
            "acquire|acquireAsync|tryLock|runAsync|downgrade|unlock|closeAsync|cancel|revoke|forceRelease|release|advance|complete");

    private static final Pattern SCHEDULE = Pattern.compile(".*\\.(RandomSchedule|LeaseChecker|\\w+Callers)(\\$.*)?");

    /** For each place, how often it is still passed before it fails, or -1 once it has. */
    private static final AtomicIntegerArray passesLeft = new AtomicIntegerArray(20_000);

    /** To find the error that breaks a promise, {@code -Dholdfast.errorsIn=Waiter.end} keeps them to matching frames. */
    private static final Pattern ONLY_IN = Pattern.compile(System.getProperty("holdfast.errorsIn", ""));

    private static final BitSet failed = new BitSet();
    private static final Deque<Injected> latest = new ArrayDeque<>();
    private static volatile boolean on;

    private InjectedErrors() {}

    static synchronized void start(long seed) {
        Random random = new Random(seed);
        for (int place = 0; place < passesLeft.length(); place++) {
            // If every place failed in every schedule, the longer calls would never get far.
            passesLeft.set(place, random.nextInt(4) == 0 ? random.nextInt(1 << random.nextInt(7)) : -1);
        }
        latest.clear();
        on = true;
    }

    static void stop() {
        on = false;
    }

    static boolean isOn() {
        return on;
    }

    /** Returns how many different places have failed in all schedules so far. */
    static synchronized int placesFailed() {
        return failed.cardinality();
    }

    /** Attaches the last few errors to a broken promise, since one of them has probably caused it. */
    static synchronized void explain(AssertionError broken) {
        latest.forEach(broken::addSuppressed);
    }

    public static void before(int place) {
        if (on && passesLeft.get(place) >= 0) {
            failIfDue(place);
        }
    }

    /** Repeats a release, as a careful application would, for as long as it has had no effect. */
    static void insistOn(Runnable release, BooleanSupplier stillHeld) {
        do {
            try {
                release.run();
                return;
            } catch (Injected e) {
                // The loop decides.
            }
        } while (stillHeld.getAsBoolean());
    }

    private static synchronized void failIfDue(int place) {
        int left = passesLeft.get(place);
        if (left > 0) {
            passesLeft.set(place, left - 1);
        } else if (left == 0 && mayFailHere()) {
            passesLeft.set(place, -1);
            failed.set(place);
            Injected error = new Injected();
            latest.add(error);
            if (latest.size() > Integer.getInteger("holdfast.errorsShown", 8)) {
                latest.remove();
            }
            throw error;
        }
    }

    private static boolean mayFailHere() {
        List<StackWalker.StackFrame> stack = StackWalker.getInstance().walk(Stream::toList);
        // Below this method are failIfDue and before.
        if (!ONLY_IN.matcher(stack.get(3).toString()).find()) {
            return false;
        }
        for (int i = 1; i < stack.size(); i++) {
            if (SCHEDULE.matcher(stack.get(i).getClassName()).matches()) {
                return MAY_FAIL.matcher(stack.get(i - 1).getMethodName()).matches();
            }
        }
        return true;
    }

    /** Of the same kind as an {@link OutOfMemoryError} and a {@link StackOverflowError}. */
    static final class Injected extends VirtualMachineError {
        private static final long serialVersionUID = 1L;
    }
}
