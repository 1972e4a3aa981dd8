package dev.holdfast.release;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;

/** The published modules, as this build has left them. */
final class Product {
    static final Path ROOT = Path.of("../..");
    static final List<String> MODULES = List.of(
            "holdfast-core",
            "holdfast-redis",
            "holdfast-zookeeper",
            "holdfast-jdbc",
            "holdfast-micrometer",
            "holdfast-spring-boot-starter",
            "holdfast-store-contract",
            "holdfast-cli");

    private static JavaClasses classes;

    private Product() {}

    static synchronized JavaClasses classes() {
        if (classes == null) {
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
