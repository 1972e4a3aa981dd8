package dev.holdfast.redis;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spi.Text;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.netty.channel.ConnectTimeoutException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what Lettuce and Redis report into errors that name the cause and the fix. */
final class Failures {
    private final RedisSettings redis;

    Failures(RedisSettings redis) {
        this.redis = redis;
    }

    /** Explains why a connection could not be opened. */
    HoldfastException ofConnect(Throwable failure) {
        List<Throwable> causes = causesOf(failure);
        if (has(causes, RedisCommandExecutionException.class)) {
            return ofReply(rootMessage(causes));
        }
        if (has(causes, UnknownHostException.class)) {
            return unavailable("has a host name that is unknown. Check its spelling.", failure);
        }
        if (has(causes, ConnectTimeoutException.class)) {
            return unavailable(
                    "accepted no connection within " + Text.of(redis.timeout()) + ". Check the host and the firewall.",
                    failure);
        }
        if (has(causes, ConnectException.class)) {
            return unavailable("refused the connection. Check the port, and that Redis is running.", failure);
        }
        if (has(causes, CertificateException.class)) {
            return new ConfigurationException(
                    redis + " has a TLS certificate that was not accepted (" + rootMessage(causes)
                            + "). Name its CA with ?tlsCa=ca.pem, and use the host name that it was issued for.",
                    failure);
        }
        boolean silent = has(causes, RedisCommandTimeoutException.class);
        if (redis.tls() != null) {
            return unavailable(
                    "did not complete the TLS handshake. If that port is not for TLS, use redis:// and not rediss://."
                            + " If it asks for a client certificate, give tlsCert and tlsKey.",
                    failure);
        }
        return unavailable(
                silent
                        ? "accepted the connection, but did not answer within " + Text.of(redis.timeout())
                                + ". Check that the port is Redis's, and that the server is not stalled."
                        : "closed the connection without an answer. If it requires TLS, use rediss:// and not redis://.",
                failure);
    }

    /** Explains why a command on an open connection failed. */
    HoldfastException ofCommand(Throwable failure) {
        List<Throwable> causes = causesOf(failure);
        return has(causes, RedisCommandExecutionException.class)
                ? ofReply(rootMessage(causes))
                : unavailable("broke the connection (" + rootMessage(causes) + ")", failure);
    }

    /** Explains an error reply. It has no cause attached, as a server may echo the password in its reply. */
    HoldfastException ofReply(String reply) {
        if (mentions(reply, "WRONGPASS", "invalid password", "invalid username")) {
            return misconfigured("rejected the user name or password. Check them; write a % in them as %25.");
        }
        if (mentions(reply, "NOAUTH")) {
            return misconfigured("requires a password. Write the URI as redis://[user]:password@host:port.");
        }
        if (mentions(reply, "AUTH")) {
            return misconfigured("takes no password, but one was given. Remove it from the URI.");
        }
        if (mentions(reply, "DB index", "SELECT is not allowed")) {
            return misconfigured("has no database " + redis.database() + ". Use a lower number.");
        }
        if (mentions(reply, "CROSSSLOT", "MOVED ")) {
            return misconfigured("is part of a cluster. Use a server that is not sharded.");
        }
        String said = Text.quote(redis.password().isEmpty() ? reply : reply.replace(redis.password(), "***"));
        if (mentions(reply, "NOPERM", "ACL failure", "The user executing the script", "unknown command")) {
            return misconfigured("refused a command: " + said + ". Allow scripts on the keys that start with "
                    + Text.quote(redis.prefix()) + ".");
        }
        if (mentions(reply, "WRONGTYPE")) {
            return misconfigured("has foreign data under the prefix " + Text.quote(redis.prefix())
                    + ". Choose another with ?prefix=.");
        }
        return unavailable("answered " + said, null);
    }

    static boolean isForbidden(Throwable failure) {
        return failure instanceof RedisCommandExecutionException
                && mentions(String.valueOf(failure.getMessage()), "NOPERM");
    }

    StoreUnavailableException unavailable(String what, @Nullable Throwable cause) {
        return new StoreUnavailableException(redis + " " + what, cause);
    }

    private ConfigurationException misconfigured(String what) {
        return new ConfigurationException(redis + " " + what);
    }

    private static boolean mentions(String reply, String... words) {
        return Stream.of(words).anyMatch(reply::contains);
    }

    private static boolean has(List<Throwable> causes, Class<? extends Throwable> type) {
        return causes.stream().anyMatch(type::isInstance);
    }

    private static String rootMessage(List<Throwable> causes) {
        Throwable root = causes.get(causes.size() - 1);
        String message = root.getMessage();
        return message == null ? root.getClass().getSimpleName() : message;
    }

    private static List<Throwable> causesOf(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = failure; cause != null && !causes.contains(cause); cause = cause.getCause()) {
            causes.add(cause);
        }
        return causes;
    }
}
