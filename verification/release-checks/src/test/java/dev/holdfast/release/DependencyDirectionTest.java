package dev.holdfast.release;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Dependencies between packages run one way, and each package is small enough to have one job. */
class DependencyDirectionTest {
    private static final String ROOT = "dev.holdfast";
    private static final String API = "api";
    private static final int MOST_CLASSES = 22;

    /** Each may use those before it. */
    private static final List<String> ENGINE =
            List.of("support", "lease", "acquire", "deadlock", "locks", "recipes", "admin", "client");

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(Product.classes());
    }

    @Test
    void noInternalPackageIsALongFlatList() {
        Map<String, Long> sizes = Product.classes().stream()
                .filter(type -> type.isTopLevelClass()
                        && !type.getSimpleName().equals("package-info")
                        && !partOf(type).equals(API))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));

        assertThat(sizes).allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(MOST_CLASSES));
    }

    @Test
    void theLayersUnderTheEngineKnowOnlyThoseBeneathThem() {
        assertThat(uses("util")).isEmpty();
        assertThat(uses(API, "util")).isEmpty();
        assertThat(uses("spi", API, "util")).isEmpty();
        assertThat(uses("internal", "spi", API, "util")).isEmpty();
    }

    @Test
    void theEngineKnowsNoStore() {
        assertThat(uses("engine", "internal", "spi", API, "util")).isEmpty();
    }

    @Test
    void eachPartOfTheEngineKnowsOnlyThoseBeforeIt() {
        for (int i = 0; i < ENGINE.size() - 1; i++) {
            String[] later = ENGINE.stream()
                    .skip(i + 1L)
                    .map(part -> ROOT + ".engine." + part)
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + ".engine." + ENGINE.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(later)
                    .check(Product.classes());
        }
    }

    @Test
    void theStoresKnowOnlyTheStoreInterface() {
        assertThat(uses("memory", "spi", "internal", API, "util")).isEmpty();
        assertThat(uses("zookeeper", "spi", API, "util")).isEmpty();
        assertThat(uses("redis", "spi", API, "util")).allMatch(use -> use.endsWith("-> engine.client.ClientBuilder"));
    }

    @Test
    void theIntegrationsReachTheEngineOnlyThroughItsInternalInterface() {
        assertThat(uses("micrometer", "internal", API, "util")).isEmpty();
        assertThat(uses("jdbc", "internal", "spi", API, "util")).isEmpty();
        assertThat(uses("cli", "internal", "spi", API, "util")).isEmpty();
        assertThat(uses("spring", "micrometer", "internal", "spi", API, "util"))
                .allMatch(use -> use.matches(".*-> (redis.HoldfastRedis|memory.MemoryControl)"));
    }

    @Test
    void theContractSuiteKnowsNoStore() {
        assertThat(uses("contract", "internal", "spi", API)).allMatch(use -> use.endsWith("-> engine.client.Client"));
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
                        "util",
                        "spi",
                        "internal",
                        "engine",
                        "memory",
                        "redis",
                        "zookeeper",
                        "jdbc",
                        "micrometer",
                        "spring",
                        "contract",
                        "cli");
    }

    /** Lists what the classes of {@code part} use of Holdfast outside the {@code allowed} parts. */
    private static List<String> uses(String part, String... allowed) {
        return Product.classes().stream()
                .filter(type -> partOf(type).equals(part))
                .flatMap(type -> targets(type)
                        .filter(target ->
                                !partOf(target).equals(part) && !Set.of(allowed).contains(partOf(target)))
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
        return type.getPackageName()
                .substring(ROOT.length() + 1)
                .replaceFirst("^(spring|cli|zookeeper|jdbc|contract)\\..*", "$1");
    }

    private static String nameOf(JavaClass type) {
        return type.getName().substring(ROOT.length() + 1).replaceFirst("\\$.*", "");
    }
}
