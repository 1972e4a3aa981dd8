package dev.holdfast.release;

import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A public type is kept for good, so none becomes public by accident. */
class PublicTypesTest {
    @Test
    void areThoseOnTheList() throws IOException {
        Path list = Path.of("src/test/resources/public-types.txt");

        assertThat(apiTypes().map(JavaClass::getName).sorted())
                .as("the public types; if the change is meant, edit %s", list)
                .containsExactlyElementsOf(Files.readAllLines(list));
    }

    @Test
    void showNoInternalType() {
        assertThat(apiTypes()).allSatisfy(type -> {
            Stream<JavaClass> inSignatures = type.getMembers().stream()
                    .filter(PublicTypesTest::isVisible)
                    .map(JavaMember::getAllInvolvedRawTypes)
                    .flatMap(types -> types.stream());
            Stream<JavaClass> parents =
                    Stream.concat(type.getRawSuperclass().stream(), type.getRawInterfaces().stream());

            assertThat(Stream.concat(inSignatures, parents))
                    .filteredOn(shown -> shown.getName().startsWith("dev.holdfast."))
                    .allMatch(PublicTypesTest::isApi);
        });
    }

    private static Stream<JavaClass> apiTypes() {
        return Product.classes().stream().filter(PublicTypesTest::isApi);
    }

    private static boolean isApi(JavaClass type) {
        return Api.PACKAGES.contains(type.getPackageName())
                && isVisible(type)
                && type.getEnclosingClass().map(PublicTypesTest::isApi).orElse(true);
    }

    private static boolean isVisible(HasModifiers element) {
        return element.getModifiers().contains(PUBLIC) || element.getModifiers().contains(PROTECTED);
    }
}
