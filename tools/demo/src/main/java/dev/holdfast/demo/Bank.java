package dev.holdfast.demo;

import dev.holdfast.demo.app.Cashier;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.h2.tools.Server;

/** An H2 database with one account, in this JVM's memory. Other processes reach it on loopback. */
final class Bank implements AutoCloseable {
    /** The data lasts as long as this does. */
    private final Connection connection;

    private final Server server;

    Bank() throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        connection = DriverManager.getConnection("jdbc:h2:mem:bank");
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE account (balance INT NOT NULL) AS VALUES (100)");
        }
        server = Server.createTcpServer("-tcpPort", "0").start();
    }

    String url() {
        return "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:bank";
    }

    int balance() throws SQLException {
        return Cashier.balance(connection);
    }

    @Override
    public void close() throws SQLException {
        server.stop();
        connection.close();
    }
}
