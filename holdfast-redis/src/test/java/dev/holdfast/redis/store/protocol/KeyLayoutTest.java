package dev.holdfast.redis.store.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyLayoutTest {
    private static final String ALPHABET = "{}ab: 订";

    private final KeyLayout keys = new KeyLayout("holdfast:");
    private final Random random = new Random(3);
    private final List<String> names = Stream.generate(() -> random.ints(1 + random.nextInt(6), 0, ALPHABET.length())
                    .mapToObj(i -> ALPHABET.substring(i, i + 1))
                    .collect(Collectors.joining()))
            .limit(5000)
            .toList();

    @Test
    void aLockKeyGivesItsNameBack() {
        assertThat(names)
                .allMatch(name -> keys.nameOf(keys.lock(KeyLayout.suffix(name))).equals(name));
    }

    @Test
    void allKeysOfANameAreInTheSlotOfTheBareName() {
        assertThat(names).allSatisfy(name -> {
            String suffix = KeyLayout.suffix(name);
            assertThat(Stream.of(keys.lock(suffix), keys.queue(suffix), keys.waiters(suffix))
                            .map(KeyLayoutTest::slot))
                    .containsOnly(slot(name));
        });
    }

    private static int slot(String key) {
        return SlotHash.getSlot(key.getBytes(UTF_8));
    }
}
