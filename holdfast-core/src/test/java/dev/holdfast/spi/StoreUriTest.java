package dev.holdfast.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreUriTest {

    @Test
    void splitsEveryPart() {
        StoreUri uri = new StoreUri(" REDIS://app:secret@cache:7000/2?prefix=a%20b:&timeout=250ms\n");

        assertThat(List.of(uri.scheme(), uri.user(), uri.password(), uri.hosts(), uri.path()))
                .containsExactly("redis", "app", "secret", "cache:7000", "2");
        assertThat(uri.parameter("prefix")).contains("a b:");
        assertThat(uri.duration("timeout")).contains(Duration.ofMillis(250));
    }

    @Test
    void aMalformedUriIsKnownByItsCauseWhichShowsNoPassword() {
        assertThatThrownBy(() -> new StoreUri("redis://:secret@cache?prefix"))
                .cause()
                .isInstanceOf(URISyntaxException.class)
                .hasMessageNotContaining("secret");
    }

    @Test
    void credentialsWithoutAColonAreAPassword() {
        StoreUri uri = new StoreUri("redis://secret@cache");

        assertThat(uri.user()).isEmpty();
        assertThat(uri.password()).isEqualTo("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"p@ss", "a:b", "a/b?c#d&e=f", "a+b c", "100%", "%zz", "密码", "$1\\", "[x]", "@"})
    void aPasswordMayBePastedInAsItIs(String password) {
        StoreUri uri = new StoreUri("redis://:" + password + "@cache:6379/1?prefix=x");

        assertThat(uri.password()).isEqualTo(password);
        assertThat(uri.hosts()).isEqualTo("cache:6379");
        assertThat(uri.parameter("prefix")).contains("x");
    }

    @Test
    void anyEscapedPasswordComesBackWhole() {
        Random random = new Random(7);
        for (int i = 0; i < 500; i++) {
            int[] characters = random.ints(1 + random.nextInt(40), 1, i % 2 == 0 ? 128 : 0xD000)
                    .toArray();
            String password = new String(characters, 0, characters.length);
            String escaped = URLEncoder.encode(password, UTF_8).replace("+", "%20");

            assertThat(new StoreUri("redis://u:" + escaped + "@cache").password())
                    .isEqualTo(password);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "//:secret@cache",
                "redis://:secret@cache?prefix",
                "redis://:secret@cache?a=1&a=2",
                "redis://:secret@cache?prefix=app@prod",
                "redis://cache?password=se@secret"
            })
    void aMalformedUriIsRefusedWithoutItsPassword(String text) {
        assertThatThrownBy(() -> new StoreUri(text))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("malformed")
                .hasMessageNotContaining("secret");
    }

    @Test
    void anUnknownParameterIsNamedBesideTheKnownOnes() {
        assertThatThrownBy(() -> new StoreUri("redis://cache?password=secret").allowOnly(List.of("prefix", "timeout")))
                .hasMessageContainingAll("\"password\"", "prefix, timeout")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "0s", "-1s", "1h", "99999999999999999999s"})
    void aBadTimeIsRefused(String value) {
        assertThatThrownBy(() -> new StoreUri("redis://cache?timeout=" + value).duration("timeout"))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("such as 500ms");
    }
}
