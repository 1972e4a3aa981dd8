package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SqlIT {
    @ParameterizedTest
    @EnumSource
    void theJarHasItsDriversAndTheDoctorFindsCommitsThatSkipTheDisk(SqlProduct product, @TempDir Path directory)
            throws Exception {
        SqlDatabase database = product.newDatabase();
        try (Shell shell = new Shell(directory, database.url().replace("jdbc:mariadb:", "jdbc:mysql:"))) {
            Result result = shell.run(
                    "holdfast run --keep-uri x -- sh -c 'echo $HOLDFAST_TOKEN > token; holdfast list --json'");

            assertThat(result.quiet(0).json().at("/0/holders/0/token").textValue())
                    .isEqualTo(shell.awaitFile("token"));
            EveryIT.assertRunsOnce(shell);
            assertThat(shell.run("holdfast doctor").quiet(1).out())
                    .containsPattern("durability +problem")
                    .contains("failover")
                    .doesNotContain(SqlDatabase.PASSWORD);
        }
    }
}
