package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            lst                                       | Did you mean list?
            list --jsno                               | --jsno
            list --limit 0                            | Give 1 or more
            list --uri nonsense                       | no scheme
            list --uri memory:x?colour=red            | is unknown
            doctor --uri nonsense                     | no scheme
            inspect                                   | NAME
            top --interval 0                          | 100ms or more
            revoke x                                  | force-release
            force-release x id                        | Unmatched argument
            run x                                     | NAME -- COMMAND
            run x --                                  | NAME -- COMMAND
            run x true                                | NAME -- COMMAND
            run x y -- true                           | NAME -- COMMAND
            run -- echo hello                         | NAME -- COMMAND
            run x --wait soon -- true                 | is not a time
            run x --wait=-1s -- true                  | is not a time
            run x --lease-time 100ms -- true          | 1s or more
            run x --lease-time forever -- true        | at most
            run x --grace 8s -- true                  | four times
            run x --read --semaphore 2 -- true        | exclude each other
            run x --permits 2 -- true                 | --semaphore SIZE
            run x --every hourly -- true              | is not a time
            run x --every 0 -- true                   | from 1s to 365d
            run x --every 366d -- true                | from 1s to 365d
            run x --every forever -- true             | from 1s to 365d
            run x --every 1h --read -- true           | Leave out --read
            run x --every 1h --semaphore 2 -- true    | Leave out --semaphore
            run x --every 1d --zone Paris -- true     | is not a time zone
            run x --zone UTC -- true                  | Add --every
            """)
    void badUsageIsOneLineThatNamesTheFix(String line, String fix) {
        assertThat(Result.of("memory:", line.split(" ", -1)).failed(64, fix).out())
                .isEmpty();
    }

    @Test
    void aMissingStoreOrSubcommandIsBadUsage() {
        Result.of("", "list").failed(64, "HOLDFAST_URI");
        Result.of("memory:").failed(64, "holdfast --help");
    }

    @Test
    void anErrorRepeatsNeitherAPasswordNorAControlCharacter() {
        assertThat(Result.of("", "list", "--url=redis://app:s3 cr@t@localhost")
                        .failed(64, "***@localhost")
                        .err())
                .doesNotContain("s3", "cr@t");
        assertThat(Result.of("", "list", "--url=redis-sentinel://host?sentinelPassword=s3cret&master=m")
                        .failed(64, "sentinelPassword=***&master=m")
                        .err())
                .doesNotContain("s3cret");
        Result.of("", "li\nst\033[2J").failed(64, "li\\u000ast\\u001b[2J");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"run", "list", "inspect", "top", "deadlocks", "revoke", "force-release", "doctor", "completion"})
    void everySubcommandIsListedCompletedAndHasAnExample(String name) {
        assertThat(Result.of("", name, "--help").quiet(0).out()).contains("Usage: holdfast " + name, "Example");
        assertThat(Result.of("", "--help").quiet(0).out()).containsPattern("\n  " + name + "[ ,]");
        assertThat(Result.of("", "completion").quiet(0).out()).contains("_picocli_holdfast_" + name.replace("-", ""));
    }

    @ParameterizedTest
    @CsvSource({
        "redis://host:6379/0?prefix=a:, false",
        "redis://secret@host, true",
        "redis://app:secret@host, true",
        "redis-sentinel://host?master=m&sentinelPassword=secret, true"
    })
    void aUriWithAnyPasswordIsKeptFromTheCommand(String uri, boolean kept) {
        assertThat(Passwords.areIn(uri)).isEqualTo(kept);
    }

    @ParameterizedTest
    @CsvSource({"0, PT0S", "10, PT10S", "0.5, PT0.5S", "250ms, PT0.25S", "1.5m, PT90S", "2h, PT2H", "1d, PT24H"})
    void readsTimes(String text, Duration expected) {
        assertThat(DurationParser.parse(text)).isEqualTo(expected);
    }
}
