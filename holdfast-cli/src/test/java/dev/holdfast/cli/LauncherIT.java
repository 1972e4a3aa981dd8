package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The installed command in a user's shell. */
class LauncherIT {
    @AutoClose
    private final Shell shell;

    LauncherIT(@TempDir Path directory) throws IOException {
        shell = new Shell(directory, "memory:");
    }

    @Test
    void anInstalledCopyUsesItsClassArchiveAndIgnoresAStaleOne() throws Exception {
        Result result = shell.run("""
                set -e
                mkdir tools
                cp holdfast "$(dirname "$(readlink holdfast)")/target/holdfast.jar" tools
                tools/holdfast --speed-up
                HOLDFAST_JAVA_OPTS=-Xlog:class+load tools/holdfast --version | grep 'cli.Main '
                touch -t 200001010000 tools/holdfast.jar
                mv tools 'my tools'
                'my tools/holdfast' --version
                """);

        assertThat(result.quiet(0).out()).matches("Wrote .*holdfast.jsa\n.*shared objects file.*\nholdfast \\d\\S+\n");
    }

    @Test
    void bashCompletesOptions() throws Exception {
        Result result = shell.run("""
                holdfast completion > completion
                bash -c '. ./completion; COMP_LINE="holdfast run --sem"; COMP_WORDS=($COMP_LINE); COMP_CWORD=2
                    compopt() { :; }; _complete_holdfast; echo $COMPREPLY'
                """);

        assertThat(result.quiet(0).out()).isEqualTo("--semaphore\n");
    }

    @Test
    void topRedrawsOnATerminalAndPrintsOnceIntoAPipe() throws Exception {
        assertThat(shell.run("holdfast top | cat").quiet(0).out())
                .endsWith("0 held, 0 waiting\n")
                .hasLineCount(1)
                .doesNotContain("\033");

        assumeTrue(shell.run("script -qec true /dev/null < /dev/null").code() == 0);
        Result live = shell.run(
                "TERM=xterm script -qec 'stty rows 20 cols 28; holdfast top -n 2 --interval 100ms' /dev/null");

        assertThat(live.quiet(0).out()).matches("(\033\\[H\033\\[K\\S+  0 held\r\n\033\\[J){2}");
    }
}
