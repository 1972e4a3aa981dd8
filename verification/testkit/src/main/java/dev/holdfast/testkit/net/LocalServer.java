package dev.holdfast.testkit.net;

/** A server that listens on a loopback port, and so can be put behind a {@link FaultProxy}. */
public interface LocalServer {
    /** Returns the port on which it listens. */
    int port();
}
