package dev.holdfast.jdbc.store;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** PostgreSQL's notifications on one connection. JDBC has no way to them, and this module depends on no driver. */
record Notifications(Object connection, Method await, Method payload) {
    /** Returns empty if the driver is not PostgreSQL's own, or the pool hides it. */
    static Optional<Notifications> of(Connection connection) throws SQLException {
        try {
            ClassLoader loader = connection.unwrap(Connection.class).getClass().getClassLoader();
            Class<?> type = Class.forName("org.postgresql.PGConnection", false, loader);
            Method payload = Class.forName("org.postgresql.PGNotification", false, loader)
                    .getMethod("getParameter");
            return connection.isWrapperFor(type)
                    ? Optional.of(new Notifications(
                            connection.unwrap(type), type.getMethod("getNotifications", int.class), payload))
                    : Optional.empty();
        } catch (ReflectiveOperationException anotherDriver) {
            return Optional.empty();
        }
    }

    /** Returns the payloads that have come, or that come first within this time. */
    List<String> await(int millis) throws SQLException {
        try {
            List<String> payloads = new ArrayList<>();
            if (await.invoke(connection, millis) instanceof Object[] notifications) {
                for (Object notification : notifications) {
                    payloads.add((String) payload.invoke(notification));
                }
            }
            return payloads;
        } catch (ReflectiveOperationException e) {
            throw new SQLException("Listening for notifications failed", e);
        }
    }
}
