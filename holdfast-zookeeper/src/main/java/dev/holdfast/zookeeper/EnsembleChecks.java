package dev.holdfast.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/** Looks for what would make an ensemble a poor home for locks. */
final class EnsembleChecks {
    private final ZooKeeperSettings settings;
    private final Session session;

    EnsembleChecks(ZooKeeperSettings settings, Session session) {
        this.settings = settings;
        this.session = session;
    }

    CompletableFuture<List<Finding>> examine() {
        CompletableFuture<Finding> ensemble = orUnknown(
                "ensemble",
                session.client
                        .read(ZooDefs.CONFIG_NODE)
                        .thenApply(node ->
                                ensemble(node.map(AsyncClient.Node::text).orElse(""))));
        CompletableFuture<Finding> access =
                orUnknown("access", session.client.acl(settings.layout.locks()).thenApply(this::access));
        return ensemble.thenCombine(access, (first, second) -> List.of(first, timeout(), second, encryption()));
    }

    private Finding ensemble(String config) {
        long voters = config.lines()
                .filter(line -> line.startsWith("server.") && !line.contains(":observer"))
                .count();
        if (voters < 3) {
            return new Finding(
                    "ensemble",
                    Level.WARNING,
                    "With " + Math.max(voters, 1) + " voting server(s), the loss of one stops all locking.",
                    "Run three or five servers.");
        }
        if (session.servers.size() == 1) {
            return new Finding(
                    "ensemble",
                    Level.WARNING,
                    "The ensemble has " + voters + " voting servers, but the URI names one host.",
                    "Name them all, unless that name resolves to all of them.");
        }
        return ok("ensemble", voters + " servers vote, and " + (voters - 1) / 2 + " may fail.");
    }

    private Finding timeout() {
        int granted = session.handle.getSessionTimeout();
        String text = "The session time-out is " + Text.of(Duration.ofMillis(granted));
        if (granted == settings.sessionMillis) {
            return ok("session", text + ", as asked.");
        }
        String effect = granted < settings.sessionMillis
                ? "Holders survive only shorter outages."
                : "A dead client blocks others for longer.";
        return new Finding(
                "session",
                Level.WARNING,
                text + ", not the " + Text.of(Duration.ofMillis(settings.sessionMillis)) + " asked for. " + effect,
                "Choose a lease time between the servers' minSessionTimeout and maxSessionTimeout, or change those.");
    }

    private Finding access(List<ACL> acl) {
        int harmful = ZooDefs.Perms.ALL & ~ZooDefs.Perms.READ;
        if (acl.stream()
                .anyMatch(entry -> entry.getId().getScheme().equals("world") && (entry.getPerms() & harmful) != 0)) {
            return new Finding(
                    "access",
                    Level.WARNING,
                    "Anyone who reaches ZooKeeper can change the locks under " + Text.quote(settings.layout.root())
                            + ".",
                    "Use a new path, with a user and password or an acl in the URI.");
        }
        return ok("access", "Only those whom the ACL names can change locks.");
    }

    private Finding encryption() {
        if (settings.tls.enabled) {
            return ok("encryption", "The connection uses TLS.");
        }
        return settings.hasPassword()
                ? new Finding("encryption", Level.WARNING, "The password is sent in clear text.", "Add tls=true.")
                : ok("encryption", "The connection is not encrypted, and carries no password.");
    }

    private static Finding ok(String topic, String text) {
        return new Finding(topic, Level.OK, text, "");
    }

    private static CompletableFuture<Finding> orUnknown(String topic, CompletableFuture<Finding> finding) {
        return finding.exceptionallyCompose(failure -> Futures.unwrap(failure) instanceof ConfigurationException
                ? completedFuture(
                        new Finding(topic, Level.UNKNOWN, "This client may not read it.", "Ask as a user who may."))
                : failedFuture(failure));
    }
}
