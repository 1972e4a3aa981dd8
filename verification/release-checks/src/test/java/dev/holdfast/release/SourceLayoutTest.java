package dev.holdfast.release;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The sources of every module, published or not, in Java or in Kotlin, are in small packages with one job each. */
class SourceLayoutTest {
    /** About twenty, with room for a package to grow a little before it must be split. */
    private static final int MOST_CLASSES = 22;

    /** Users import its types, so none of them can move. */
    private static final String FROZEN = "dev.holdfast";

    private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+)");
    private static final Pattern IMPORT = Pattern.compile("(?m)^import (?:static )?([a-z][a-z0-9.]*)\\.\\w");
    private static final Pattern SENTENCE = Pattern.compile("(?s)/\\*\\*.*\\w+ \\w+.*\\.\\s.*\\*/");

    private static Map<String, List<Source>> packages;

    private record Source(String name, String text) {
        String packageName() {
            return PACKAGE.matcher(text).results().findFirst().orElseThrow().group(1);
        }

        Stream<String> importedPackages() {
            return IMPORT.matcher(text).results().map(found -> found.group(1));
        }

        boolean isPackageInfo() {
            return name.equals("package-info.java");
        }
    }

    @BeforeAll
    static void readSources() throws IOException {
        List<Source> sources = new ArrayList<>();
        for (Path file : sourceFiles("src/main")) {
            sources.add(new Source(file.getFileName().toString(), Files.readString(file)));
        }
        packages = sources.stream().collect(groupingBy(Source::packageName));
        assertThat(packages).containsKey(FROZEN);
    }

    private static List<Path> sourceFiles(String tree) throws IOException {
        List<Path> found = new ArrayList<>();
        for (String module : Product.ALL_MODULES) {
            Path root = Product.ROOT.resolve(module).resolve(tree);
            try (Stream<Path> files = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
                files.filter(file -> file.toString().matches(".*\\.(java|kt)") && !file.endsWith("module-info.java"))
                        .forEach(found::add);
            }
        }
        return found;
    }

    @Test
    void everyPackageStatesItsJob() {
        assertThat(packages.keySet())
                .as("the packages with no sentence in a package-info.java")
                .filteredOn(name -> packages.get(name).stream()
                        .noneMatch(source -> source.isPackageInfo()
                                && SENTENCE.matcher(source.text()).find()))
                .isEmpty();
    }

    @Test
    void noPackageIsALongFlatList() {
        assertThat(packages.keySet())
                .as("the packages of more than %d classes", MOST_CLASSES)
                .filteredOn(name -> !name.equals(FROZEN)
                        && packages.get(name).stream()
                                        .filter(source -> !source.isPackageInfo())
                                        .count()
                                > MOST_CLASSES)
                .isEmpty();
    }

    @Test
    void noFolderOfTestsIsALongFlatList() throws IOException {
        assertThat(sourceFiles("src/test").stream().collect(groupingBy(Path::getParent)))
                .allSatisfy((folder, files) ->
                        assertThat(files.size()).as("the classes in %s", folder).isLessThanOrEqualTo(MOST_CLASSES));
    }

    /** The tools are compiled after this module, so their imports are all that there is to go by. */
    @Test
    void noImportsFormACycle() {
        Map<String, Set<String>> imports = new HashMap<>();
        packages.forEach((name, sources) -> imports.put(
                name,
                sources.stream()
                        .filter(source -> !source.isPackageInfo())
                        .flatMap(Source::importedPackages)
                        .filter(used -> !used.equals(name) && packages.containsKey(used))
                        .collect(toCollection(HashSet::new))));

        boolean shrunk = true;
        while (shrunk) {
            shrunk = imports.values().removeIf(used -> Collections.disjoint(used, imports.keySet()));
        }

        assertThat(imports.keySet())
                .as("the packages that are on a cycle, or use one that is")
                .isEmpty();
    }
}
