package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command finds under {@code holdfast run} what it would find without it, however the two are started. */
class TransparencyIT {
    private static final String INSTALL = """
            install() { mkdir -p "$1"; cp holdfast "$(dirname "$(readlink holdfast)")/target/holdfast.jar" "$1"; }
            """;

    @AutoClose
    private final Shell shell;

    TransparencyIT(@TempDir Path directory) throws IOException {
        shell = new Shell(directory, "memory:");
    }

    @BeforeEach
    void needsLinuxAndGnuEnv() throws Exception {
        assumeTrue(shell.run("env --default-signal test -d /proc/self").code() == 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sh", "bash"})
    void descriptorsAreSharedWithTheCaller(String interpreter) throws Exception {
        Result result = shell.run("""
                cat > job <<'END'
                { echo before >&3
                  echo in | $1 ./holdfast run x -- bash -c 'echo during >&3; cat - "$1"; cat <&9' - <(echo piped) 9<<< nine
                  echo after >&3
                } 3> file
                cat file
                END
                bash job\s""" + interpreter);

        assertThat(result.quiet(0).out()).isEqualTo("in\npiped\nnine\nbefore\nduring\nafter\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<&-", "<&- >&- 2>&-", "3<&0 4<&0 8<&0 9<&0 >&-"})
    void theCommandHasExactlyTheCallersDescriptors(String redirections) throws Exception {
        assertSameAsWithout("""
                probe='for n in 0 1 2 3 4 5 6 7 8 9 10 11 12; do [ ! -e /proc/$$/fd/$n ] || open="$open $n"; done
                    echo open: $open > seen'
                $RUN sh -c "$probe" %s
                cat seen; rm seen
                """.formatted(redirections));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--default-signal", "--ignore-signal=HUP,INT,QUIT,PIPE,USR1,USR2,XFSZ"})
    void signalsAndLimitsAreTheCallers(String signals) throws Exception {
        assertSameAsWithout("ulimit -S -n 300; env --default-signal " + signals
                + " $RUN grep -hE 'Sig(Ign|Blk)|open files' /proc/self/status /proc/self/limits");
    }

    @Test
    void aSignalThatTheCallerIgnoresDoesNotReachTheCommand() throws Exception {
        shell.run("""
                trap '' USR1
                holdfast run x -- env --default-signal=USR1 sh -c 'trap "exit 0" TERM
                    kill -s USR1 $PPID; sleep 0.5; kill $PPID; while :; do sleep 0.05; done' 2> /dev/null
                """).quiet(0);
    }

    @Test
    void aBareEnvironmentAndOddVariablesPassThrough() throws Exception {
        assertSameAsWithout("""
                env -i JAVA_HOME="$JAVA_HOME" HOLDFAST_URI=memory: PATH="$PWD" PWD="$PWD" HOME=/missing TMPDIR=/missing \\
                    "db.url=it's \\$é
                two" 'BASH_FUNC_f%%=() { :; }' $RUN /usr/bin/env | grep -v '^HOLDFAST_[RTL]\\|^SHLVL\\|^_=' | sort
                """);
    }

    @Test
    void aCommandMayHaveAnyName() throws Exception {
        Result result = shell.run("printf '#!/bin/sh\\necho ran' > a=b; chmod +x a=b; holdfast run x -- a=b");

        assertThat(result.quiet(0).out()).isEqualTo("ran\n");
    }

    @Test
    void javaOptionsThatAreMeantForTheCommandStopNeitherTheWrapperNorItsOrphanKiller() throws Exception {
        Shell.Job job = shell.start("""
                export JAVA_TOOL_OPTIONS='-XX:+UseParallelGC -Xms128m'
                holdfast run x -- true && exec holdfast run x -- sh -c 'echo $$ > command; exec sleep 600'
                echo $$ > command
                """);
        ProcessHandle command = shell.awaitProcess("command");
        assertThat(command.pid()).isNotEqualTo(job.process().pid());

        job.signal("KILL");

        Shell.until(() -> !Shell.isRunning(command));
    }

    @Test
    void itRunsFromAnyFolderThroughLinksAndLeavesNoFile() throws Exception {
        Result result = shell.run(INSTALL + """
                install 'josé/my tools'
                mkdir links tmp
                ln -s '../josé/my tools/holdfast' links/first
                ln -s first links/second
                export TMPDIR=$PWD/tmp
                cd josé
                ../links/second run x -- sh -c 'echo $LC_ALL; ls "$TMPDIR"'
                """);

        assertThat(result.quiet(0).out()).isEqualTo("C\n");
    }

    @Test
    void aFolderThatJavaCannotUseIsRefusedByName() throws Exception {
        shell.run(INSTALL + "install a:b; a:b/holdfast --version").failed(70, "colon");
    }

    @Test
    void descriptorsThatCannotBePassedOnAreReported() throws Exception {
        Result result = shell.run("holdfast run x -- echo ran 3<&0 4<&0 5<&0 6<&0 7<&0 8<&0 9<&0");

        assertThat(result.failed(0, "descriptors").out()).isEqualTo("ran\n");
    }

    @Test
    void withoutTheLauncherJavaStartsTheCommandWithTheSameBytes() throws Exception {
        Result result = shell.run("""
                "$JAVA_HOME/bin/java" -jar "$(dirname "$(readlink holdfast)")/target/holdfast.jar" \\
                    run x -- sh -c 'echo "$1 ${HOLDFAST_TOKEN:+fenced}"; exit 3' job "it's \\$订单"
                """);

        assertThat(result.code()).isEqualTo(3);
        assertThat(result.out()).isEqualTo("it's $订单 fenced\n");
    }

    @Test
    void asTheFirstProcessItReapsOrphans() throws Exception {
        String container = "unshare --map-root-user --pid --fork --kill-child --mount-proc ";
        assumeTrue(shell.run(container + "true").code() == 0);

        shell.run(container + """
                holdfast run x -- sh -c '(sleep 0.1 & echo $! > orphan)
                    for try in $(seq 300); do [ -e /proc/$(cat orphan) ] || exit 7; sleep 0.1; done'
                """).quiet(7);
    }

    private void assertSameAsWithout(String script) throws Exception {
        Result plain = shell.run("RUN=\n" + script).quiet(0);

        assertThat(plain.out()).isNotBlank();
        assertThat(shell.run("RUN='holdfast run x --'\n" + script)).isEqualTo(plain);
    }
}
