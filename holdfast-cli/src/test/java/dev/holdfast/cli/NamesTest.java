package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.cli.view.ExitCode;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scripts rely on these names and numbers. Add to them, and never change one. */
class NamesTest {
    private static final Pattern OPTION_LINE = Pattern.compile("(?m)^ {2,6}-[-\\w]+(,\\s+-[-\\w]+)*");
    private static final Pattern OPTION = Pattern.compile("-[-\\w]+");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run           | -w --wait --lease-time --lease --grace --read --shared -s --semaphore --permits --client-name --keep-uri --every --zone
            list          | --json --limit
            inspect       | --json
            show          | --json
            top           | --json --interval -n --count --limit --since
            history       | --json --since --at --limit --html
            jobs          | --json --reopen --forget
            deadlocks     | --json
            revoke        | --json --reason
            force-release | --json --reason
            doctor        | --json --lease-time --lease
            """)
    void eachSubcommandKeepsItsOptions(String subcommand, String options) {
        String help = Result.of("", subcommand, "--help").quiet(0).out();

        assertThat(OPTION_LINE
                        .matcher(help)
                        .results()
                        .flatMap(line -> OPTION.matcher(line.group()).results())
                        .map(MatchResult::group))
                .containsOnly((options + " --uri -h --help").split(" ", -1));
    }

    @Test
    void theExitCodesAndTheVariableStay() {
        assertThat(List.of(
                        ExitCode.NO,
                        ExitCode.USAGE,
                        ExitCode.UNREACHABLE,
                        ExitCode.INTERNAL,
                        ExitCode.OUTPUT_FAILED,
                        ExitCode.BUSY,
                        ExitCode.REFUSED,
                        ExitCode.LOST,
                        ExitCode.CANNOT_RUN,
                        ExitCode.NOT_FOUND,
                        ExitCode.BROKEN_PIPE))
                .containsExactly(1, 64, 69, 70, 74, 75, 78, 79, 126, 127, 141);
        assertThat(Invocation.URI_VARIABLE).isEqualTo("HOLDFAST_URI");
    }
}
