package dev.holdfast.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatTest {

    @Test
    void columnsAlignOnWideAndCombiningCharacters() {
        Table table = new Table("NAME", "N");
        table.add("订单:42", "1");
        table.add("cafe\u0301", "2");
        table.add("🔒", "3");
        table.add("x".repeat(100), "4");
        List<String> lines = new ArrayList<>();

        table.print(lines::add);
        table.add("later", "5");
        table.print(lines::add);

        assertThat(lines)
                .containsExactly(
                        "NAME     N",
                        "订单:42  1",
                        "cafe\u0301     2",
                        "🔒       3",
                        "x".repeat(100) + "  4",
                        "later    5");
    }

    @Test
    void onlyAPlainWordIsLeftBare() {
        assertThat(TerminalText.text("order:42")).isEqualTo("order:42");
        assertThat(TerminalText.text("a b ")).isEqualTo("\"a b \"");
        assertThat(TerminalText.text("a\tb")).isEqualTo("\"a\\u0009b\"");
        assertThat(TerminalText.text("")).isEqualTo("\"\"");
    }

    @Test
    void everyCharacterSurvivesJson() throws Exception {
        int[] all = IntStream.concat(IntStream.range(0, 0xd800), IntStream.of(0xfeff, 0x1f512, 0xe0041))
                .toArray();
        String text = new String(all, 0, all.length);

        String json = new Json().put("text", text).toString();

        assertThat(new ObjectMapper().readTree(json).get("text").textValue()).isEqualTo(text);
        assertThat(json.codePoints()).noneMatch(c -> Character.isISOControl(c) || c == 0x2028 || c == 0xe0041);
    }

    @ParameterizedTest
    @CsvSource({"PT-3S, 0.0s", "PT59.99S, 59.9s", "PT65S, 1m05s", "PT3H7M9S, 3h07m", "PT50H, 2d02h"})
    void timesAreShort(Duration span, String expected) {
        assertThat(TerminalText.time(span)).isEqualTo(expected);
    }

    @Test
    void aFrameNeitherWrapsNorScrolls() {
        assertThat(new Screen(3, 5).frame(List.of("订单订单", "abcdefg", "third")))
                .isEqualTo("\033[H\033[K订单\n\033[Kabcde\n\033[J");
    }
}
