package dev.holdfast.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.LockMode;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.ReservedConnection;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.jdbc.sql.Sweeper;
import dev.holdfast.jdbc.sql.Tables;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.Finding;
import dev.holdfast.spi.Finding.Level;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Fields;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import dev.holdfast.util.Threads;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One operation on one name. It may be applied several times, to ever newer states, until one of those is written. */
final class Call<T> {
    final String name;
    /** The name's key in hex, by which rows are locked in one order. */
    final String key;

    final CompletableFuture<T> result = new CompletableFuture<>();
    final long madeAt = System.nanoTime();
    /** Present if this asks for a grant, which a free name can give without being read. */
    @Nullable Request request;
    /** Present if this releases that id. */
    @Nullable String releases;

    /** Whether the outcome is true if this has removed a grant. */
 boolean removes;

 int racesLost;
 /** Whether another client had reserved the row when it was last read. */
 boolean waitsForReserved;

    private final Function<LockState, T> operation;
    private @Nullable T outcome;
    private @Nullable RuntimeException refusal;

    Call(String name, Function<LockState, T> operation) {
        this.name = name;
        this.operation = operation;
        key = HexFormat.of().formatHex(Sql.keyOf(name));
    }

    byte[] id() {
        return HexFormat.of().parseHex(key);
    }

    void apply(LockState state) {
        try {
            T fresh = operation.apply(state);
            // An earlier write that seemed to have lost its race may have removed the grant after all.
            outcome = removes && Boolean.TRUE.equals(outcome) ? outcome : fresh;
            refusal = null;
        } catch (ConfigurationException e) {
            refusal = e;
        }
    }

    /** Gives the outcome of the last {@link #apply}. */
    void finish() {
        if (refusal != null) {
            result.completeExceptionally(refusal);
        } else {
            result.complete(requireNonNull(outcome));
        }
    }

    /** Gives an outcome that a statement has found by itself: an answer to the request, or true for the release. */
    @SuppressWarnings("unchecked")
    void finish(Object found) {
        result.complete((T) found);
    }
}
