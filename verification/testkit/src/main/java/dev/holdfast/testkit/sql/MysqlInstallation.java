package dev.holdfast.testkit.sql;

import dev.holdfast.testkit.net.Sockets;
import dev.holdfast.testkit.process.Processes;
import dev.holdfast.testkit.process.ServerBinary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** MariaDB's programs, or MySQL's. */
final class MysqlInstallation implements Installation {
    private final Path binary = new ServerBinary(
                    "mysql", "HOLDFAST_MYSQL_SERVER", List.of("mariadbd", "mysqld"), List.of(Path.of("/usr/sbin")))
            .find();
    private final boolean mariaDb = Files.exists(binary.resolveSibling("mariadbd"));

    @Override
    public void initialise(Path directory) {
        String account = administrator() + "@'%'";
        ServerProcess.write(
                directory.resolve("start.sql"),
                "CREATE USER IF NOT EXISTS " + account + " IDENTIFIED BY '" + SqlDatabase.PASSWORD + "';\n"
                        + "GRANT ALL ON *.* TO " + account + " WITH GRANT OPTION;\n"
                        + "DROP USER IF EXISTS root@localhost, root@'127.0.0.1', root@'::1';\n");
        List<String> command =
                withFiles(mariaDb ? binary.resolveSibling("../bin/mariadb-install-db") : binary, directory);
        command.addAll(
                mariaDb
                        ? List.of("--skip-test-db", "--auth-root-authentication-method=normal")
                        : List.of("--initialize-insecure"));
        Processes.run(command);
    }

    @Override
    public List<String> command(Path directory, int port) {
        List<String> command = withFiles(binary, directory);
        command.addAll(List.of(
                "--port=" + port,
                "--bind-address=" + Sockets.HOST,
                "--socket=" + directory.resolve("socket"),
                "--pid-file=" + directory.resolve("pid"),
                "--init-file=" + directory.resolve("start.sql"),
                "--character-set-server=utf8mb4",
                "--max-connections=300",
                "--skip-log-bin"));
        if (!mariaDb) {
            command.add("--mysqlx=OFF");
        }
        return command;
    }

    @Override
    public String readyMessage() {
        return ": ready for connections";
    }

    @Override
    public String endSignal() {
        return "KILL";
    }

    @Override
    public String scheme() {
        return mariaDb ? "mariadb" : "mysql";
    }

    @Override
    public String administrator() {
        return "mysql";
    }

    @Override
    public List<String> createUser(String user) {
        return List.of("CREATE USER " + user + "@'%' IDENTIFIED BY '" + SqlDatabase.PASSWORD + "'");
    }

    @Override
    public List<String> createDatabase(String name, String owner) {
        return List.of("CREATE DATABASE " + name, "GRANT ALL ON " + name + ".* TO " + owner + "@'%'");
    }

    private List<String> withFiles(Path program, Path directory) {
        List<String> command = new ArrayList<>(List.of(
                program.normalize().toString(),
                "--no-defaults",
                "--datadir=" + directory.resolve("data"),
                "--tmpdir=" + directory,
                "--skip-name-resolve",
                "--innodb_flush_log_at_trx_commit=2"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--user=root");
        }
        return command;
    }
}
