package dev.holdfast.testkit.sql;

import dev.holdfast.testkit.net.Sockets;
import dev.holdfast.testkit.process.Processes;
import dev.holdfast.testkit.process.ServerBinary;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL's programs. */
final class PostgresInstallation implements Installation {
    private final Path binary =
            new ServerBinary("postgres", "HOLDFAST_POSTGRES_SERVER", List.of("postgres"), debianFolders()).find();

    @Override
    public void initialise(Path directory) {
        Path password = ServerProcess.write(directory.resolve("password"), SqlDatabase.PASSWORD);
        Unprivileged.handOver(directory);
        Processes.run(Unprivileged.command(
                binary.resolveSibling("initdb"),
                "--pgdata=" + directory.resolve("data"),
                "--username=" + administrator(),
                "--pwfile=" + password,
                // SCRAM would cost each connection tens of milliseconds.
                "--auth=md5",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync"));
    }

    @Override
    public List<String> command(Path directory, int port) {
        return Unprivileged.command(
                binary,
                "-D",
                directory.resolve("data").toString(),
                "--port=" + port,
                "--listen_addresses=" + Sockets.HOST,
                "--unix_socket_directories=",
                "--dynamic_shared_memory_type=mmap",
                "--password_encryption=md5",
                "--max_connections=300",
                "--jit=off",
                "--fsync=off");
    }

    @Override
    public String readyMessage() {
        return "database system is ready to accept";
    }

    @Override
    public String endSignal() {
        return "QUIT";
    }

    @Override
    public String scheme() {
        return "postgresql";
    }

    @Override
    public String administrator() {
        return "postgres";
    }

    @Override
    public List<String> createUser(String user) {
        return List.of("CREATE USER " + user + " PASSWORD '" + SqlDatabase.PASSWORD + "'");
    }

    @Override
    public List<String> createDatabase(String name, String owner) {
        return List.of("CREATE DATABASE " + name + " TEMPLATE template0 OWNER " + owner);
    }

    private static List<Path> debianFolders() {
        File[] versions = new File("/usr/lib/postgresql").listFiles();
        return Stream.of(versions == null ? new File[0] : versions)
                .sorted()
                .map(version -> version.toPath().resolve("bin"))
                .toList();
    }
}
