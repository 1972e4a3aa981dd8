package dev.holdfast.release;

import static dev.holdfast.release.Poms.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The jars and poms that users get. */
class PackagesIT {
    @Test
    void coreAndRedisNeedOnlyLettuceSlf4jAndJspecify() {
        String needed = "project/dependencies/dependency/artifactId";

        assertThat(select(Product.pom("holdfast-core"), needed)).containsOnly("slf4j-api", "jspecify");
        assertThat(select(Product.pom("holdfast-redis"), needed)).containsOnly("holdfast-core", "lettuce-core");
    }

    @Test
    void jdbcNeedsNoDriverAndNoPool() {
        assertThat(select(Product.pom("holdfast-jdbc"), "project/dependencies/dependency/artifactId"))
                .containsOnly("holdfast-core");
    }

    @Test
    void onlyTheKotlinModuleBringsKotlin() {
        String needed = "project/dependencies/dependency[not(optional='true')]";

        assertThat(select(Product.pom("holdfast-kotlin"), needed + "/artifactId"))
                .containsOnly("holdfast-core", "kotlin-stdlib", "kotlinx-coroutines-core-jvm");
        assertThat(Product.MODULES)
                .filteredOn(module -> select(Product.pom(module), needed + "/artifactId").stream()
                        .anyMatch(artifact -> artifact.contains("kotlin")))
                .containsOnly("holdfast-kotlin");
    }

    @Test
    void theContractSuiteNeedsOnlyTheCoreAndTestLibraries() {
        assertThat(select(Product.pom("holdfast-store-contract"), "project/dependencies/dependency/artifactId"))
                .containsOnly("holdfast-core", "junit-jupiter", "assertj-core", "awaitility");
    }

    @Test
    void noPomPassesOnOurBuildOrOurTests() {
        for (String module : Product.MODULES) {
            Path pom = Product.pom(module);

            assertThat(select(pom, "project/artifactId")).containsExactly(module);
            assertThat(select(pom, "project/parent | //dependencyManagement | //repositories | //scope[.='test']"))
                    .as(module)
                    .isEmpty();
            assertThat(select(pom, "//dependency[groupId='dev.holdfast']/artifactId"))
                    .isSubsetOf(Product.MODULES);
        }
    }

    @Test
    void everyPomHasANameADescriptionAndTheLicence() {
        Stream.concat(Product.MODULES.stream(), Stream.of("holdfast-bom"))
                .forEach(module -> assertThat(select(
                                Product.pom(module),
                                "project/name | project/description | project/licenses/license/name"))
                        .as(module)
                        .hasSize(3)
                        .contains("Apache-2.0"));
    }

    @Test
    void theBomManagesThePublishedModulesAndNothingElse() {
        Path bom = Product.pom("holdfast-bom");

        assertThat(select(bom, "project/parent")).isEmpty();
        assertThat(select(bom, "//dependency/artifactId")).hasSameElementsAs(Product.MODULES);
    }

    @ParameterizedTest
    @CsvSource({
        "holdfast-core, dev.holdfast, dev.holdfast dev.holdfast.memory dev.holdfast.spi",
        "holdfast-redis, dev.holdfast.redis, dev.holdfast.redis",
        "holdfast-micrometer, dev.holdfast.micrometer, dev.holdfast.micrometer"
    })
    void aModuleExportsOnlyItsApi(String module, String name, String packages) {
        ModuleDescriptor descriptor = descriptor(module, name);

        assertThat(descriptor.exports())
                .filteredOn(export -> !export.isQualified())
                .extracting(Exports::source)
                .containsOnly(packages.split(" ", -1));
        assertThat(descriptor.exports().stream().flatMap(export -> export.targets().stream()))
                .allMatch(target -> target.startsWith("dev.holdfast."));
        assertThat(descriptor.opens()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"holdfast-zookeeper, dev.holdfast.zookeeper", "holdfast-spring-boot-starter, dev.holdfast.spring"})
    void anAutomaticModuleHasANameThatCoreExportsTo(String module, String name) {
        assertThat(descriptor(module, name).isAutomatic()).isTrue();
        assertThat(descriptor("holdfast-core", "dev.holdfast").exports())
                .anyMatch(export -> export.targets().contains(name));
    }

    private static ModuleDescriptor descriptor(String module, String name) {
        return ModuleFinder.of(Product.jar(module)).find(name).orElseThrow().descriptor();
    }
}
