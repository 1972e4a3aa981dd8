package dev.holdfast.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The API knows nothing, spi knows the API, and the engine and the stores each know those two. */
class DependencyDirectionTest {
    private static final String ROOT = "dev.holdfast";
    private static final String API = "api";

    @Test
    void theApiKnowsOnlyTheBuilderAndTheArgumentChecks() {
        assertThat(uses(API, API))
                .filteredOn(use -> !use.endsWith("-> engine.Limits") && !use.endsWith("-> spi.Text"))
                .containsExactly("Holdfast -> engine.ClientBuilder");
    }

    @Test
    void theStoreInterfaceKnowsOnlyTheApi() {
        assertThat(uses("spi", "spi", API)).isEmpty();
    }

    @Test
    void theEngineKnowsNoStore() {
        assertThat(uses("engine", "engine", "spi", API)).isEmpty();
    }

    @Test
    void theStoresKnowOnlyTheStoreInterface() {
        assertThat(uses("memory.store", "memory.store", "spi", API)).isEmpty();
        assertThat(uses("zookeeper", "zookeeper", "spi", API)).isEmpty();
        assertThat(uses("redis.store", "redis.store", "spi", API))
                .containsExactly("redis.store.Builders -> engine.ClientBuilder");
    }

    @Test
    void eachStoresEntryPointKnowsOnlyThatStore() {
        assertThat(uses("redis", "redis", API)).containsExactly("redis.HoldfastRedis -> redis.store.Builders");
        assertThat(uses("memory", "memory", "memory.store", "spi", API))
                .containsExactly("memory.MemoryControl -> engine.Client", "memory.MemoryControl -> engine.Limits");
    }

    @Test
    void theIntegrationsKnowNoStoresInternals() {
        assertThat(uses("micrometer", "micrometer", "engine", "spi", API)).isEmpty();
        assertThat(uses("cli", "cli", "engine", "spi", API)).isEmpty();
        assertThat(uses("spring", "spring", "micrometer", "redis", "engine", "spi", API))
                .isEmpty();
    }

    @Test
    void theStartersPackagesHaveNoCycle() {
        SlicesRuleDefinition.slices()
                .matching("dev.holdfast.(**)")
                .that(DescribedPredicate.describe(
                        "are the starter's", slice -> slice.getNamePart(1).startsWith("spring")))
                .should()
                .beFreeOfCycles()
                .check(Product.classes());
    }

    @Test
    void everyClassIsUnderOneOfTheseRules() {
        assertThat(Product.classes().stream().map(DependencyDirectionTest::partOf))
                .containsOnly(
                        API,
                        "spi",
                        "engine",
                        "memory",
                        "memory.store",
                        "redis",
                        "redis.store",
                        "zookeeper",
                        "micrometer",
                        "spring",
                        "cli");
    }

    /** Lists what the classes of {@code part} use of Holdfast outside the {@code allowed} parts. */
    private static List<String> uses(String part, String... allowed) {
        return Product.classes().stream()
                .filter(type -> partOf(type).equals(part))
                .flatMap(type -> targets(type)
                        .filter(target -> !Set.of(allowed).contains(partOf(target)))
                        .map(target -> nameOf(type) + " -> " + nameOf(target)))
                .distinct()
                .sorted()
                .toList();
    }

    private static Stream<JavaClass> targets(JavaClass type) {
        return type.getDirectDependenciesFromSelf().stream()
                .map(Dependency::getTargetClass)
                .map(JavaClass::getBaseComponentType)
                .filter(target -> target.getName().startsWith(ROOT));
    }

    private static String partOf(JavaClass type) {
        if (type.getPackageName().equals(ROOT)) {
            return API;
        }
        return type.getPackageName().substring(ROOT.length() + 1).replaceFirst("^(spring|cli|zookeeper)\\..*", "$1");
    }

    private static String nameOf(JavaClass type) {
        return type.getName().substring(ROOT.length() + 1).replaceFirst("\\$.*", "");
    }
}
