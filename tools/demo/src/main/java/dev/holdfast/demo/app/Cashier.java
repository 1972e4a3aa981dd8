package dev.holdfast.demo.app;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.jdbc.Fence;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.h2.jdbcx.JdbcDataSource;

/**
 * Pays money into an account, first in a plain transaction and then in one behind the {@link Fence}. The table has no
 * column for a token, and the code that reads and writes it is the same both times.
 */
public final class Cashier {
    private Cashier() {}

    public static void main(String[] args) throws IOException, InterruptedException, SQLException {
        JdbcDataSource dataSource = new JdbcDataSource();
        dataSource.setURL(args[0]);
        int amount = Integer.parseInt(args[1]);
        try (Holdfast holdfast = ProgramSupport.connect();
                Fence fence = Fence.open(dataSource);
                Connection connection = dataSource.getConnection()) {
            connection.setAutoCommit(false);

            ProgramSupport.awaitStart();
            try (Lease lease = holdfast.getMutex("account").acquire()) {
                payIn(connection, amount);
                connection.commit();
                System.out.println("commits");
            } catch (LeaseLostException lost) {
                System.out.println("gets a LeaseLostException on release, which is too late");
            }

            ProgramSupport.awaitCue();
            try (Lease lease = holdfast.getMutex("account").acquire();
                    Fence.Transaction transaction = fence.begin(connection, lease)) {
                payIn(connection, amount);
                transaction.commit();
                System.out.println("commits");
            } catch (LeaseLostException lost) {
                System.out.println("gets a LeaseLostException from the fence, which rolls the write back");
            }
        }
    }

    /** Returns the balance of the account. */
    public static int balance(Connection connection) throws SQLException {
        try (Statement select = connection.createStatement();
                ResultSet row = select.executeQuery("SELECT balance FROM account")) {
            row.next();
            return row.getInt(1);
        }
    }

    private static void payIn(Connection connection, int amount) throws IOException, SQLException {
        int balance = balance(connection);
        System.out.println("has the lock, and reads a balance of " + balance);

        ProgramSupport.awaitCue(); // Counting the money.

        try (PreparedStatement update = connection.prepareStatement("UPDATE account SET balance = ?")) {
            update.setInt(1, balance + amount);
            update.executeUpdate();
        }
        System.out.println("adds " + amount + ", and writes " + (balance + amount));
    }
}
