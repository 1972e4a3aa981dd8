package dev.holdfast.torture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the SQL of the safety page, as it is printed there, on H2. */
class SqlRecipeTest {
    private static final Pattern BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);
    private static final Pattern PARAMETER = Pattern.compile(":(\\w+)");
    private static final long TOKEN = 1_798_000_000_000_000L;
    private static final int STEPS = 3;

    @Test
    void noOrderOfThreeHoldersStepsLosesAnUpdate() throws IOException, SQLException {
        List<List<String>> blocks = BLOCK.matcher(Files.readString(Path.of("../../docs/safety.md")))
                .results()
                .map(block -> block.group(1).lines().toList())
                .toList();
        assertThat(blocks).hasSize(2);
        assertThat(blocks.get(1)).hasSize(STEPS);
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:")) {
            update(database, String.join("\n", blocks.get(0)), Map.of());
            update(database, "INSERT INTO stock (sku, quantity) VALUES ('pen', 100)", Map.of());
            assertThat(everyOrder(database, blocks.get(1), "")).isEqualTo(1680);
        }
    }

    /** Plays every order that begins like this one, in which a digit is a holder's next step, and counts them. */
    private static int everyOrder(Connection database, List<String> recipe, String order) throws SQLException {
        if (order.length() == 3 * STEPS) {
            play(database, recipe, order);
            return 1;
        }
        int played = 0;
        for (String holder : List.of("0", "1", "2")) {
            if (order.length() - order.replace(holder, "").length() < STEPS) {
                played += everyOrder(database, recipe, order + holder);
            }
        }
        return played;
    }

    private static void play(Connection database, List<String> recipe, String order) throws SQLException {
        update(database, "UPDATE stock SET quantity = 100, token = DEFAULT", Map.of());
        int[] step = new int[3];
        long[] read = new long[3];
        boolean[] refused = new boolean[3];
        int sold = 0;
        for (int holder : order.chars().map(digit -> digit - '0').toArray()) {
            Map<String, Object> values = Map.of("sku", "pen", "token", TOKEN + holder, "quantity", read[holder] - 1);
            int next = step[holder]++;
            if (refused[holder]) {
                continue;
            }
            if (next == 1) {
                read[holder] = query(database, recipe.get(next), values);
            } else {
                refused[holder] = update(database, recipe.get(next), values) == 0;
                sold += next == 2 && !refused[holder] ? 1 : 0;
            }
        }
        assertThat(query(database, "SELECT quantity FROM stock", Map.of()))
                .as(order)
                .isEqualTo(100 - sold);
        assertThat(refused[2]).as("the newest holder is refused in " + order).isFalse();
        if (order.equals("000111222")) {
            assertThat(sold).isEqualTo(3);
        }
    }

    private static int update(Connection database, String sql, Map<String, Object> values) throws SQLException {
        try (PreparedStatement statement = prepare(database, sql, values)) {
            return statement.executeUpdate();
        }
    }

    private static long query(Connection database, String sql, Map<String, Object> values) throws SQLException {
        try (PreparedStatement statement = prepare(database, sql, values);
                ResultSet row = statement.executeQuery()) {
            assertThat(row.next()).isTrue();
            return row.getLong(1);
        }
    }

    private static PreparedStatement prepare(Connection database, String sql, Map<String, Object> values)
            throws SQLException {
        PreparedStatement statement =
                database.prepareStatement(PARAMETER.matcher(sql).replaceAll("?"));
        int index = 0;
        for (MatchResult parameter : PARAMETER.matcher(sql).results().toList()) {
            statement.setObject(++index, values.get(parameter.group(1)));
        }
        return statement;
    }
}
