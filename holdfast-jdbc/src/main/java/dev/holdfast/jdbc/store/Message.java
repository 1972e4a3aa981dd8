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

/** News for the client of a request or a grant. It is stored as {@link Fields}: a verb, the name, the id and details. */
record Message(Route route, String recipient, String text) {
    /** How a client can be reached. */
    enum Route {
        NOTIFY,
        POLL;

        static Route parse(String word) {
            return word.equals("notify") ? NOTIFY : POLL;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Message wake(Route route, String name, String id) {
        return new Message(route, clientOf(id), Fields.join(List.of("wake", name, id)));
    }

    static Message revoked(Route route, String name, String id, long token, String reason) {
        return new Message(route, clientOf(id), Fields.join(List.of("revoked", name, id, Long.toString(token), reason)));
    }

    /** Passes a message's text on. One that it does not know is dropped. */
    static void deliver(String text, Store.Listener listener) {
        List<String> fields = Fields.split(text);
        if (fields.get(0).equals("wake") && fields.size() >= 3) {
            listener.wake(fields.get(1), fields.get(2));
        } else if (fields.get(0).equals("revoked") && fields.size() >= 5 && fields.get(3).matches("\\d{1,18}")) {
            listener.revoked(fields.get(1), fields.get(2), Long.parseLong(fields.get(3)), fields.get(4));
        }
    }

    private static String clientOf(String id) {
        return id.substring(0, Math.max(id.lastIndexOf(':'), 0));
    }
}
