package dev.holdfast.testkit.sql;

import dev.holdfast.testkit.net.Sockets;
import dev.holdfast.testkit.process.ScratchDirectory;
import dev.holdfast.testkit.process.ServerBinary;
import java.nio.file.Path;
import java.util.List;

/** A PgBouncer in transaction mode before one database. It is for {@code ./dev matrix}, which fetches the program. */
public final class PgBouncer implements AutoCloseable {
    /** The environment variable that names the executable. Tests that need PgBouncer run only if it is set. */
    public static final String SETTING = "HOLDFAST_PGBOUNCER";

    private final ScratchDirectory directory = new ScratchDirectory();
    private final SqlDatabase behind;
    private final ServerProcess process;

    /** Starts one that lets in the database's user. */
    public PgBouncer(SqlDatabase behind) {
        this.behind = behind;
        Path binary =
                new ServerBinary("pgbouncer", SETTING, List.of("pgbouncer"), List.of(Path.of("/usr/sbin"))).find();
        process = new ServerProcess(
                directory.path(),
                port -> Unprivileged.command(binary, configure(port).toString()),
                "process up",
                "KILL");
        process.start();
    }

    /** Returns the way through PgBouncer. Before 1.21, it needs {@code &prepareThreshold=0} after its URL. */
    public SqlDatabase database() {
        return behind.through(process.port());
    }

    @Override
    public void close() {
        process.end();
        directory.close();
    }

    private Path configure(int port) {
        Path users = ServerProcess.write(
                directory.path().resolve("users"), "\"" + behind.user() + "\" \"" + SqlDatabase.PASSWORD + "\"\n");
        Path config = ServerProcess.write(directory.path().resolve("pgbouncer.ini"), """
                [databases]
                * = host=%s port=%d
                [pgbouncer]
                listen_addr = %s
                listen_port = %d
                unix_socket_dir =
                auth_type = md5
                auth_file = %s
                pool_mode = transaction
                server_round_robin = 1
                max_client_conn = 500
                ignore_startup_parameters = extra_float_digits
                """.formatted(
                        Sockets.HOST, behind.port(), Sockets.HOST, port, users));
        Unprivileged.handOver(directory.path());
        return config;
    }
}
