package dev.holdfast.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class SqlStoreTest {
    @Test
    void aJdbcUrlPicksTheStoreAndItsPasswordShowsNowhere(CapturedOutput log) {
        SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();
        try (Holdfast other = Holdfast.connect(database.url())) {
            Runners.starter()
                    .withPropertyValues("holdfast.uri=" + database.url(), "holdfast.release=background")
                    .run(context -> {
                        try (Lease lease =
                                context.getBean(Holdfast.class).getMutex("a").acquire()) {
                            assertThat(other.getMutex("a").tryAcquire()).isEmpty();
                        }
                        assertThat(Runners.health(context)).contains("UP").doesNotContain(SqlDatabase.PASSWORD);
                    });
        }
        assertThat(log).contains("keeps its locks in \"jdbc:postgresql://").doesNotContain(SqlDatabase.PASSWORD);
    }

    @Test
    void anUnknownDataSourceIsNamed() {
        Runners.assertRefused(
                Runners.starter().withPropertyValues("holdfast.data-source=true"), "not the name of a DataSource bean");
    }
}
