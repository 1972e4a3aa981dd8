package dev.holdfast.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Admin;
import dev.holdfast.Holdfast;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Listing by SCAN. */
class ListingTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    static Set<String> listAll(Holdfast client, int limit) {
        Set<String> names = new HashSet<>();
        Optional<String> cursor = Optional.of("");
        while (cursor.isPresent()) {
            Admin.Page page = client.admin().list("*", limit, cursor.get());
            assertThat(page.locks().size()).isLessThan(limit + 2000);
            page.locks().forEach(lock -> names.add(lock.name()));
            cursor = page.next();
        }
        return names;
    }

    @Test
    void aHundredThousandLocksAmongAMillionKeysComeInShortSteps() {
        for (int part = 0; part < 10; part++) {
            redis.command("EVAL", """
                    for i = 1, 10000 do
                      local id, others = ARGV[1] .. ':' .. i, {}
                      redis.call('HSET', 'holdfast:lock:{' .. id .. '}', 'c:1', '1 1 1 c|h|1|t|')
                      for k = 1, 9 do
                        others[2 * k - 1], others[2 * k] = id .. ':' .. k, ''
                      end
                      redis.call('MSET', unpack(others))
                    end""", "0", Integer.toString(part));
        }
        assertThat(redis.integer("DBSIZE")).isEqualTo(1_000_000);
        try (Holdfast holdfast = Holdfast.connect(redis.uri())) {
            assertThat(listAll(holdfast, 5000).size()).isEqualTo(100_000);
        }
        assertThat(Integer.parseInt(redis.info("cmdstat_scan").replaceAll("calls=(\\d+).*", "$1")))
                .isGreaterThan(900);
    }

    @Test
    void aPrefixIsNoPatternAndAForeignCursorIsRefused() {
        try (Holdfast odd = Holdfast.connect(redis.uri() + "?prefix=[a]*\\");
                Holdfast other = Holdfast.connect(redis.uri() + "?prefix=ab")) {
            GroupScenario.take(odd, "mine");
            GroupScenario.take(other, "theirs");

            assertThat(listAll(odd, 10)).containsExactly("mine");
            assertThatThrownBy(() -> odd.admin().list("*", 10, "nonsense")).hasMessageContaining("is not a cursor");
        }
    }
}
