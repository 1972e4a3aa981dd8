package dev.holdfast.jdbc.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.jdbc.sql.Sql;
import java.sql.SQLException;

/** Turns what a driver throws into Holdfast's exceptions. */
final class JdbcErrors {
    private JdbcErrors() {}

    static RuntimeException of(Exception failure) {
        if (failure instanceof HoldfastException ours) {
            return ours;
        }
        if (failure instanceof SQLException refusal && Sql.isMisconfiguration(refusal)) {
            return new ConfigurationException("the database refuses this client: " + failure.getMessage(), failure);
        }
        return new StoreUnavailableException("the database did not answer: " + failure.getMessage(), failure);
    }
}
