package dev.holdfast.testkit.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.memory.MemoryControl;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example of the page on duplicates twice, and sees that its work is done once. */
class DuplicatesPageTest {
    private static final String SURROUNDINGS = """
            import dev.holdfast.*;
            import java.time.*;
            import java.util.*;
            public class Examples {
                interface Payments { void charge(String id); }
                interface Sms { void send(String phone); }
                public static void both(Holdfast holdfast, List<String> done) {
                    Payments payments = done::add;
                    Sms sms = done::add;
                    %s
                    %s
                }
            }
            """;

    @Test
    void thePaymentIsMadeOnceAndTheMessageOnceAMinute(@TempDir Path directory) throws Exception {
        try (URLClassLoader loader = PageExamples.compile("duplicates.md", SURROUNDINGS, directory);
                Holdfast holdfast = Holdfast.connect("memory:duplicates-page?clock=manual")) {
            Method both = loader.loadClass("Examples").getMethod("both", Holdfast.class, List.class);
            List<String> done = new ArrayList<>();

            both.invoke(null, holdfast, done);
            both.invoke(null, holdfast, done);
            assertThat(done).containsExactly("4711", "555-0100");

            MemoryControl.of(holdfast).advance(Duration.ofSeconds(61));
            both.invoke(null, holdfast, done);
            assertThat(done).containsExactly("4711", "555-0100", "555-0100");
        }
    }
}
