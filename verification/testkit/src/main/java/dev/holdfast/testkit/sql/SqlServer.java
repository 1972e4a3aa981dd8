package dev.holdfast.testkit.sql;

import dev.holdfast.testkit.net.LocalServer;
import dev.holdfast.testkit.process.ScratchDirectory;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A private database server on a loopback port, from {@link SqlProduct}. It never outlives this JVM. */
public final class SqlServer implements LocalServer, AutoCloseable {
    private final SqlProduct product;
    private final Installation installation;
    private final ScratchDirectory directory = new ScratchDirectory();
    private final ServerProcess process;
    private final AtomicInteger serials = new AtomicInteger();

    SqlServer(SqlProduct product, Installation installation, String... settings) {
        this.product = product;
        this.installation = installation;
        process = new ServerProcess(
                directory.path(),
                port -> Stream.concat(
                                installation.command(directory.path(), port).stream(),
                                Stream.of(settings).map(setting -> "--" + setting))
                        .toList(),
                installation.readyMessage(),
                installation.endSignal());
        try {
            installation.initialise(directory.path());
            process.start();
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** Returns the server's family. */
    public SqlProduct product() {
        return product;
    }

    /** Returns the port, which a restart keeps. */
    @Override
    public int port() {
        return process.port();
    }

    /** Creates an empty database with an owner of its own, who has no rights elsewhere. */
    public SqlDatabase newDatabase() {
        String name = "db" + serials.incrementAndGet();
        String owner = newUser();
        execute(installation.createDatabase(name, owner));
        return new SqlDatabase(this, installation.scheme(), port(), name, owner);
    }

    /** Returns the server's own database, as its administrator. */
    public SqlDatabase administration() {
        String name = installation.administrator();
        return new SqlDatabase(this, installation.scheme(), port(), name, name);
    }

    /** Kills the server, as a crash would, and waits until it has gone. */
    public void stop() {
        process.kill();
    }

    /** Kills the server if it runs, and starts it with its data on the same port. */
    public void restart() {
        process.kill();
        process.start();
    }

    /** Pauses all of its processes with SIGSTOP. Connections stay open, and the kernel still accepts new ones. */
    public void freeze() {
        process.freeze();
    }

    /** Lets a frozen server go on. */
    public void thaw() {
        process.thaw();
    }

    /** Tells whether the server is neither stopped nor frozen. */
    public boolean isRunning() {
        return process.isAlive() && !process.isFrozen();
    }

    /** Thaws the server if it is frozen, and restarts it if it is stopped. */
    public void revive() {
        process.thaw();
        if (!process.isAlive()) {
            process.start();
        }
    }

    /** Returns what the server has logged since it last started. */
    public String log() {
        return process.log();
    }

    @Override
    public void close() {
        process.end();
        directory.close();
    }

    String newUser() {
        String user = "user" + serials.incrementAndGet();
        execute(installation.createUser(user));
        return user;
    }

    private void execute(List<String> statements) {
        administration().execute(statements.toArray(String[]::new));
    }
}
