package dev.holdfast.torture;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class PackagesTest {
    @Test
    void haveNoCycle() {
        slices().matching("dev.holdfast.(**)")
                .should()
                .beFreeOfCycles()
                .check(new ClassFileImporter().importPath("target/classes"));
    }
}
