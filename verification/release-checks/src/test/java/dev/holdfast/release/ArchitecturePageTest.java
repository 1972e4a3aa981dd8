package dev.holdfast.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The architecture page leads its reader through classes and methods, so a rename must reach it. */
class ArchitecturePageTest {
    /** A class, or a class and a member, in backticks. */
    private static final Pattern NAME = Pattern.compile("`([A-Z][a-z]\\w*(?:\\.\\w+)?)`");

    @Test
    void everyClassAndMethodThatItNamesExists() throws IOException {
        Set<String> known = new HashSet<>(Set.of("OutOfMemoryError", "StackOverflowError", "InjectedErrorTest"));
        for (JavaClass type : Product.classes()) {
            String name = type.getName().replaceFirst(".*\\.", "").replace('$', '.');
            known.add(name);
            type.getMethods().forEach(method -> known.add(name + "." + method.getName()));
        }

        List<String> named = NAME.matcher(Files.readString(Product.ROOT.resolve("docs/architecture.md")))
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(named).isNotEmpty();
        assertThat(named.stream().filter(name -> !known.contains(name))).isEmpty();
    }
}
