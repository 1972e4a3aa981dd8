package dev.holdfast.redis.store.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockScriptTest {
    private static final Pattern CALL = Pattern.compile("(?:redis\\.p?call|\\bcall|\\btry)\\(([^,)]*)");

    /** Some proxies refuse a script that computes the name of a command. */
    @ParameterizedTest
    @ValueSource(strings = {"locks.lua", "contended.lua", "queue.lua", "shared.lua", "admin.lua"})
    void everyCommandIsNamedOutright(String file) throws IOException {
        try (InputStream source = LockScript.class.getResourceAsStream(file)) {
            assertThat(CALL.matcher(new String(source.readAllBytes(), UTF_8))
                            .results()
                            .map(call -> call.group(1)))
                    .isNotEmpty()
                    .allMatch(command -> command.matches("'[A-Z]+'"));
        }
    }
}
