package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperIT {

    @Test
    void aJobRunsUnderALeaseThatIsFarLongerThanTheSession(@TempDir Path directory) throws Exception {
        try (ZooKeeperEnsemble server = ZooKeeperEnsemble.start(1);
                Shell shell = new Shell(directory, server.uri())) {
            Result result = shell.run(
                    "holdfast run x --lease-time 1h -- sh -c 'echo $HOLDFAST_TOKEN > token; holdfast list --json'");

            assertThat(result.quiet(0).json().at("/0/holders/0/token").textValue())
                    .isEqualTo(shell.awaitFile("token"));
            EveryIT.assertRunsOnce(shell);
        }
    }
}
