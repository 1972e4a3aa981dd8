package dev.holdfast.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;

/** The published modules, as this build has left them. */
final class Product {
    static final Path ROOT = Path.of("../..");

    /** The folder of every module of the build, published or not. */
    static final List<String> ALL_MODULES = Poms.select(ROOT.resolve("pom.xml"), "//modules/module");

    static final List<String> MODULES = ALL_MODULES.stream()
            .flatMap(module -> Poms.select(
                    ROOT.resolve(module).resolve("pom.xml"),
                    "project[properties/unpublished='false'][not(packaging)]/artifactId")
                    .stream())
            .toList();

    private static JavaClasses classes;

    private Product() {}

    static synchronized JavaClasses classes() {
        if (classes == null) {
            assertThat(MODULES)
                    .as("the published modules, each of which must be built before this one")
                    .allSatisfy(module ->
                            assertThat(target(module).resolve("classes")).isDirectory());
            classes = new ClassFileImporter()
                    .importPaths(MODULES.stream()
                            .map(module -> target(module).resolve("classes/dev"))
                            .toList());
        }
        return classes;
    }

    static Path jar(String module) {
        return target(module).resolve(module + "-" + System.getProperty("holdfast.version") + ".jar");
    }

    static Path pom(String module) {
        return target(module).resolve("published.pom");
    }

    private static Path target(String module) {
        return ROOT.resolve(module).resolve("target");
    }
}
