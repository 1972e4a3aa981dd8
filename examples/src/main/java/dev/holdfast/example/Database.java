package dev.holdfast.example;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.h2.tools.Server;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/** The H2 server that the instances share. It listens on loopback, keeps its data in memory and has 100 tickets. */
public final class Database implements AutoCloseable {
    private static final int DEFAULT_PORT = 9092;

    /** The data lasts as long as one connection does. */
    private final Connection keeper;

    private final Server server;

    Database(int port) throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        keeper = connect();
        ScriptUtils.executeSqlScript(keeper, new ClassPathResource("shop.sql"));
        server = Server.createTcpServer("-tcpPort", Integer.toString(port)).start();
    }

    /** Serves on the given port, or on 9092, until the process is ended. */
    public static void main(String[] arguments) throws SQLException, InterruptedException {
        try (Database database = new Database(arguments.length == 0 ? DEFAULT_PORT : Integer.parseInt(arguments[0]))) {
            System.out.println("The database is on port " + database.port());
            Thread.currentThread().join();
        }
    }

    static Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:h2:mem:shop", "shop", "");
    }

    int port() {
        return server.getPort();
    }

    @Override
    public void close() throws SQLException {
        server.stop();
        keeper.close();
    }
}
