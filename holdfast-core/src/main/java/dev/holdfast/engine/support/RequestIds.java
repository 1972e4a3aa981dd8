package dev.holdfast.engine.support;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Gives out the ids of one client's requests: the client's random id, a colon and a serial number.
 *
 * <p>The numbers start again from a random place every second. Two JVMs that are restored from one snapshot have the same
 * client id, and the store would otherwise take the request of one for a repeat of the other's, and grant both.
 */
public final class RequestIds {
    private static final long RUN_MILLIS = 1000;

    public final String clientId;
    private final LongSupplier wallClock;
    private final SecureRandom random = new SecureRandom();
    private final AtomicLong serials = new AtomicLong();
    private volatile long runStarted;

    /** Creates those of a new client. */
    public RequestIds() {
        this(newClientId(), System::currentTimeMillis);
    }

    RequestIds(String clientId, LongSupplier wallClock) {
        this.clientId = clientId;
        this.wallClock = wallClock;
        runStarted = wallClock.getAsLong();
    }

    /** Returns a positive number. */
    public long nextSerial() {
        // The wall clock, because the monotonic one may not count the time in a snapshot.
        long now = wallClock.getAsLong();
        if (Math.abs(now - runStarted) > RUN_MILLIS) {
            // The generator's own state may be part of the snapshot.
            serials.set((random.nextLong() ^ System.nanoTime()) >>> 5);
            runStarted = now;
        }
        return serials.incrementAndGet();
    }

    public String idOf(long serial) {
        return clientId + ":" + serial;
    }

    /** Returns the serial number in an id, or zero if the id is not this client's. */
    public long serialOf(String id) {
        try {
            return id.startsWith(clientId) ? Long.parseLong(id, clientId.length() + 1, id.length(), 10) : 0;
        } catch (NumberFormatException | IndexOutOfBoundsException notOurs) {
            return 0;
        }
    }

    private static String newClientId() {
        byte[] bytes = new byte[10];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
