package dev.holdfast.engine.client;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** This machine's name, found once. */
final class HostName {
    static final String VALUE = find();

    private HostName() {}

    private static String find() {
        try {
            // Linux tells it without a name look-up, which can take seconds in a container.
            Path kernel = Path.of("/proc/sys/kernel/hostname");
            return Files.isReadable(kernel)
                    ? Files.readAllLines(kernel).stream().findFirst().orElse("unknown")
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            return "unknown";
        }
    }
}
