package dev.holdfast.release;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import dev.holdfast.spi.Store;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Dependencies between the published packages run one way. A new module or store needs no entry here. */
class DependencyDirectionTest {
    private static final String ROOT = "dev.holdfast";
    private static final String API = "api";

    /** Each may use those before it. */
    private static final List<String> ENGINE = List.of(
            "support", "lease", "acquire", "deadlock", "locks", "recipes", "partitions", "history", "admin", "client");

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(Product.classes());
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
    void onlyBuildersAndTheContractSuiteReachIntoTheEngine() {
        assertThat(usesFromOutside("engine", ROOT + ".engine"))
                .allMatch(use -> use.endsWith("-> engine.client.ClientBuilder")
                        || use.matches("contract\\..* -> engine.client.Client"));
    }

    @Test
    void aStoreKnowsOnlyTheStoreInterface() {
        assertThat(stores())
                .isNotEmpty()
                .allSatisfy(store -> assertThat(uses(partOf(store), "spi", "internal", API, "util"))
                        .allMatch(use -> use.endsWith("-> engine.client.ClientBuilder")));
    }

    @Test
    void nothingReachesIntoAStore() {
        assertThat(stores())
                .allSatisfy(store -> assertThat(usesFromOutside(partOf(store), store.getPackageName()))
                        .isEmpty());
    }

    @Test
    void theMetersAndTheCommandKnowNoStore() {
        assertThat(uses("micrometer", "internal", API, "util")).isEmpty();
        assertThat(uses("cli", "internal", "spi", API, "util")).isEmpty();
    }

    @Test
    void theContractSuiteKnowsNoStore() {
        assertThat(uses("contract", "engine", "internal", "spi", API, "util")).isEmpty();
    }

    private static List<JavaClass> stores() {
        return Product.classes().stream()
                .filter(type -> type.isAssignableTo(Store.class)
                        && !Set.of("spi", "engine", "contract").contains(partOf(type)))
                .toList();
    }

    /** Lists what the classes of {@code part} use of Holdfast outside the {@code allowed} parts. */
    private static List<String> uses(String part, String... allowed) {
        return dependencies(
                type -> partOf(type).equals(part),
                target -> !partOf(target).equals(part) && !Set.of(allowed).contains(partOf(target)));
    }

    /** Lists what the classes outside {@code part} use of this package and of those below it. */
    private static List<String> usesFromOutside(String part, String inside) {
        return dependencies(type -> !partOf(type).equals(part), resideInAPackage(inside + ".."));
    }

    private static List<String> dependencies(Predicate<JavaClass> from, Predicate<JavaClass> to) {
        return Product.classes().stream()
                .filter(from)
                .flatMap(type -> targets(type).filter(to).map(target -> nameOf(type) + " -> " + nameOf(target)))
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

    /** Returns the first segment of a class's package after the root, such as {@code redis}. */
    private static String partOf(JavaClass type) {
        String name = type.getPackageName();
        return name.equals(ROOT) ? API : name.substring(ROOT.length() + 1).replaceFirst("\\..*", "");
    }

    private static String nameOf(JavaClass type) {
        return type.getName().substring(ROOT.length() + 1).replaceFirst("\\$.*", "");
    }
}
