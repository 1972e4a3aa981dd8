package dev.holdfast.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextTest {

    @Test
    void quotedTextCannotBreakALineOrSteerATerminal() {
        String reversal = Character.toString(0x202e);

        assertThat(Text.quote("a\n\u001b[31m\"\\" + reversal + "订单"))
                .isEqualTo("\"a\\u000a\\u001b[31m\\\"\\\\\\u202e订单\"");
    }

    @Test
    void durationsReadAsPeopleWriteThem() {
        assertThat(Stream.of(0L, 50L, 1500L, 30_000L, -5L, 365 * 86_400_000L)
                        .map(Duration::ofMillis)
                        .map(Text::of))
                .containsExactly("0 ms", "50 ms", "1.5 s", "30 s", "-0.005 s", "365 days");
    }
}
