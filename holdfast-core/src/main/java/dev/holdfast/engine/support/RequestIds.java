package dev.holdfast.engine.support;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;

/** Gives out the ids of one client's requests: the client's random id, a colon and a serial number. */
public final class RequestIds {
    public final String clientId;
    private final AtomicLong serials = new AtomicLong();

    RequestIds() {
        byte[] random = new byte[10];
        new SecureRandom().nextBytes(random);
        clientId = HexFormat.of().formatHex(random);
    }

    public long nextSerial() {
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
}
