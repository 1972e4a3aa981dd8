package dev.holdfast.engine.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {

    @ParameterizedTest
    @CsvSource(textBlock = """
            *,        order:42, true
            order:*,  order:,   true
            order:*,  orders,   false
            *:4?,     a:4:42,   true
            *:4?,     a:421,    false
            ?,        😀,       true
            a\\*,     a*,       true
            a\\*,     ab,       false
            a\\,      a\\,      true
            [ab].,    a1,       false
            [ab].,    [ab].,    true
            """)
    void onlyStarsAndQuestionMarksAreSpecial(String pattern, String name, boolean matches) {
        assertThat(new Glob(pattern).test(name)).isEqualTo(matches);
    }

    @Test
    void manyStarsEnd() {
        assertThat(new Glob("*a".repeat(200) + "b").test("a".repeat(1000))).isFalse();
    }
}
