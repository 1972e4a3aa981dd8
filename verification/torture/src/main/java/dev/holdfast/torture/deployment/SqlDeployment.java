package dev.holdfast.torture.deployment;

import static dev.holdfast.torture.history.FaultImpact.OUTAGE;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import dev.holdfast.testkit.sql.SqlServer;
import java.time.Duration;
import java.util.List;

/** One SQL server with durable commits. No fault here may lose data, so none excuses an overlap or a falling token. */
public final class SqlDeployment implements Deployment {
    private final SqlServer server;
    private final SqlDatabase database;

    public SqlDeployment(SqlProduct product) {
        server = product.startDurable();
        database = server.newDatabase();
    }

    @Override
    public String describe() {
        String version = database.rows("SELECT version()").get(0).replaceAll("( \\(|(?<=MariaDB)-).*", "");
        // Only MySQL leaves its name out.
        return version.contains("PostgreSQL") || version.contains("MariaDB") ? version : "MySQL " + version;
    }

    @Override
    public ClientNetwork connect() {
        FaultProxy proxy = FaultProxy.opaque(server.port());
        return new ClientNetwork(database.through(proxy.port()).url(), List.of(proxy));
    }

    @Override
    public List<Fault> faults() {
        return List.of(
                new Fault("kill server", OUTAGE, context -> {
                    server.stop();
                    context.pause(0, 1000);
                    server.restart();
                }),
                new Fault("freeze server", OUTAGE, context -> {
                    server.freeze();
                    context.last();
                    server.thaw();
                }));
    }

    /** The proxy cannot pick out wake-ups, and a new connection takes a database far longer than it takes Redis. */
    @Override
    public List<Fault> adapt(List<Fault> clientFaults) {
        return Fault.onOpaqueLinks(clientFaults);
    }

    /** Long enough for a renewal to be repeated after the store's shortest time-out. */
    @Override
    public Duration lease() {
        return Duration.ofSeconds(4);
    }

    /** Only the row of a job may stay. The others must be swept. */
    @Override
    public List<String> residue() {
        String now = (server.product() == SqlProduct.MYSQL ? Database.MYSQL : Database.POSTGRESQL).nowMicros();
        return database.rows("SELECT 'a row with token', token FROM holdfast_locks WHERE mark_lapses < " + now
                + " OR lapses > " + now + " UNION ALL SELECT 'a message', id FROM holdfast_messages");
    }

    @Override
    public void close() {
        server.close();
    }
}
