package dev.holdfast.redis.store.connection;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells Lettuce never to reconnect, resend or time out: only the engine knows what may be repeated, and how long a lease
 * can wait.
 */
final class LettuceOptions {
    private static final Logger log = LoggerFactory.getLogger(LettuceOptions.class);

    private LettuceOptions() {}

    static ClientOptions of(SslOptions ssl, Duration connectTimeout) {
        ClientOptions.Builder builder = ClientOptions.builder()
                .sslOptions(ssl)
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .timeoutOptions(TimeoutOptions.create())
                // Every proxy speaks it, and its handshake is one round trip.
                .protocolVersion(ProtocolVersion.RESP2)
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(connectTimeout)
                        .tcpNoDelay(true)
                        .keepAlive(true)
                        .build());
        declineMaintenanceNotices(builder);
        return builder.build();
    }

    /** Lettuce 7 asks for them on each connection, which costs a round trip and a command that may be forbidden. */
    private static void declineMaintenanceNotices(ClientOptions.Builder builder) {
        try {
            Class<?> config = Class.forName(
                    "io.lettuce.core.MaintNotificationsConfig", true, ClientOptions.class.getClassLoader());
            ClientOptions.Builder.class
                    .getMethod("maintNotificationsConfig", config)
                    .invoke(builder, config.getMethod("disabled").invoke(null));
        } catch (ReflectiveOperationException e) {
            log.trace("This Lettuce has no maintenance notices to turn off", e);
        }
    }
}
