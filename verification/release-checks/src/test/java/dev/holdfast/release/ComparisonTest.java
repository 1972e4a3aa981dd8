package dev.holdfast.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interface A { void a(); }                  | interface A { void a(); }
            interface A { void a(); }                  | interface A { void a(); void b(); }
            interface A {} interface B { void b(); }   | interface A extends B {} interface B { void b(); }
            interface Listener { void a(); }           | interface Listener { void a(); default void b() {} }
            @interface A {}                            | @interface A { int b() default 1; }
            class A implements dev.holdfast.spi.In {}  | class A implements dev.holdfast.spi.In {}
            class A { class B { public class C {} } }  | class A {}
            enum A { X }                               | enum A { X, Y }
            final class A { void hidden() {} }         | final class A {}
            """)
    void allows(String before, String after) throws IOException {
        Comparison comparison = compare("dev.holdfast", before, after);

        assertThat(comparison.breaks()).isEmpty();
        assertThat(comparison.types()).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interface A { void a(); }            | interface A {}                             | A.a(): METHOD_REMOVED
            interface A {}                       | interface B {}                             | A: CLASS_REMOVED
            interface A { int a(); }             | interface A { long a(); }                  | RETURN_TYPE_CHANGED
            interface A { Class<Long> a(); }     | interface A { Class<Byte> a(); }           | GENERICS_CHANGED
            interface A { void a(Class<?> c); }  | interface A { void a(Class<Byte> c); }     | GENERICS_CHANGED
            interface A { void a(); }            | interface A { void a() throws Exception; } | NOW_THROWS_CHECKED
            interface A extends Runnable {}      | interface A {}                             | INTERFACE_REMOVED
            class A extends Error {}             | class A {}                                 | SUPERCLASS_REMOVED
            class A {}                           | class A { A() {} }                         | CONSTRUCTOR_LESS
            enum A { X, Y }                      | enum A { X }                               | A.Y: FIELD_REMOVED
            interface Listener {}                | interface Listener { void a(); }           | ADDED_TO_INTERFACE
            @interface A {}                      | @interface A { int b(); }                  | WITHOUT_DEFAULT
            @interface A { int b() default 1; }  | @interface A { int b(); }                  | WITHOUT_DEFAULT
            @FunctionalInterface interface A { void a(); } | interface A { void a(); void b(); } | ADDED_TO_INTERFACE
            """)
    void refuses(String before, String after, String reason) throws IOException {
        assertThat(compare("dev.holdfast", before, after).breaks()).anyMatch(line -> line.contains(reason));
    }

    @Test
    void ignoresInternalPackages() throws IOException {
        assertThat(compare("dev.holdfast.spi", "interface A { void a(); }", "interface A {}"))
                .isEqualTo(new Comparison(0, List.of()));
    }

    private Comparison compare(String inPackage, String before, String after) throws IOException {
        return Comparison.of(
                List.of(jar("before", inPackage, before)), List.of(jar("after", inPackage, after)), List.of());
    }

    // The members of an interface are public.
    private Path jar(String name, String inPackage, String types) throws IOException {
        Path classes = Files.createDirectory(directory.resolve(name));
        Path source = Files.writeString(
                directory.resolve("Outer.java"),
                "package %s; public interface Outer { %s }".formatted(inPackage, types));
        Path internal =
                Files.writeString(directory.resolve("In.java"), "package dev.holdfast.spi; public interface In {}");
        Path jar = directory.resolve(name + ".jar");
        Jdk.run("javac", "-proc:none", "--class-path", classes, "-d", classes, source, internal);
        Jdk.run("jar", "--create", "--file", jar, "-C", classes, ".");
        return jar;
    }
}
