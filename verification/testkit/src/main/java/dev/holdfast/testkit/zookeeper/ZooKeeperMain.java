package dev.holdfast.testkit.zookeeper;

import dev.holdfast.testkit.net.Sockets;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs one server of a {@link ZooKeeperEnsemble}. Servers tell each other their election ports, so no configuration
 * can lead that traffic through proxies. This redirects the sockets instead.
 */
final class ZooKeeperMain {
    private static final String PACKAGE = "org.apache.zookeeper.server.quorum.";

    private ZooKeeperMain() {}

    /** Takes the configuration file, and then pairs of the form {@code port>proxy}. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Map<Integer, Integer> detours = Stream.of(arguments)
                .skip(1)
                .map(pair -> pair.split(">", -1))
                .collect(Collectors.toMap(pair -> Integer.valueOf(pair[0]), pair -> Integer.valueOf(pair[1])));
        Supplier<Socket> sockets = () -> new Socket() {
            @Override
            public void connect(SocketAddress address, int timeout) throws IOException {
                int port = ((InetSocketAddress) address).getPort();
                super.connect(Sockets.loopback(detours.getOrDefault(port, port)), timeout);
            }
        };
        Method setter =
                Class.forName(PACKAGE + "QuorumCnxManager").getDeclaredMethod("setSocketFactory", Supplier.class);
        setter.setAccessible(true);
        setter.invoke(null, sockets);
        Object configuration = new String[] {arguments[0]};
        Class.forName(PACKAGE + "QuorumPeerMain")
                .getMethod("main", String[].class)
                .invoke(null, configuration);
    }
}
