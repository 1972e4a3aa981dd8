package dev.holdfast.bench.driver;

import static java.util.Objects.requireNonNull;

import dev.holdfast.testkit.redis.RedisConnection;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The probe of Redis. */
public final class RedisProbe implements ServerProbe, AutoCloseable {
    private final RedisConnection connection;

    public RedisProbe(int port) {
        connection = new RedisConnection(port);
    }

    @Override
    public double cpuSeconds() {
        return String.valueOf(connection.command("INFO", "cpu"))
                .lines()
                .filter(line -> line.startsWith("used_cpu_sys:") || line.startsWith("used_cpu_user:"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(':') + 1)))
                .sum();
    }

    /** Waits until the queue of one of Holdfast's locks is this long. */
    void awaitPlaces(String name, int places) throws InterruptedException {
        while ((Long) requireNonNull(connection.command("ZCARD", "holdfast:queue:{" + name + "}")) < places) {
            Thread.sleep(1);
        }
    }

    /** Unlike DBSIZE, SCAN leaves out expired keys. */
    @Override
    public int countNumbered(String prefix) {
        Pattern numbered = Pattern.compile(Pattern.quote(prefix) + "(\\d+)");
        BitSet seen = new BitSet();
        String cursor = "0";
        do {
            List<?> page = (List<?>) requireNonNull(connection.command("SCAN", cursor, "COUNT", "2000"));
            cursor = page.get(0).toString();
            for (Object key : (List<?>) page.get(1)) {
                Matcher match = numbered.matcher(key.toString());
                if (match.find()) {
                    seen.set(Integer.parseInt(match.group(1)));
                }
            }
        } while (!cursor.equals("0"));
        return seen.cardinality();
    }

    @Override
    public void close() {
        connection.close();
    }
}
