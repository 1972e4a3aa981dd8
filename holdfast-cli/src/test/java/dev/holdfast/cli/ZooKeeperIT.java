package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperIT {

    @Test
    void aJobRunsUnderALeaseThatIsFarLongerThanTheSession(@TempDir Path directory) throws Exception {
        Map<String, Object> settings = Map.of("clientPortAddress", "127.0.0.1", "maxSessionTimeout", "20000");
        try (TestingServer server = new TestingServer(new InstanceSpec(null, -1, -1, -1, true, -1, 500, 100, settings), true);
                Shell shell = new Shell(directory, "zookeeper://127.0.0.1:" + server.getPort())) {
            Result result = shell.run("holdfast run x --lease 1h -- sh -c 'echo $HOLDFAST_TOKEN > token; holdfast list --json'");

            assertThat(result.quiet(0).json().at("/0/holders/0/token").textValue()).isEqualTo(shell.awaitFile("token"));
        }
    }
}
