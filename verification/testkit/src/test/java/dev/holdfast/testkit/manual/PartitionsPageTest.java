package dev.holdfast.testkit.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Partitions.Member;
import dev.holdfast.memory.MemoryControl;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the examples of the page on partitions, and runs each twice, as two instances would. */
class PartitionsPageTest {
    private static final String SURROUNDINGS = """
            import dev.holdfast.*;
            import java.util.*;
            public class Examples {
                interface Orders { void update(Object order, long token); }
                public static Object listening(Holdfast holdfast) { %s return member; }
                public static Object asking(Holdfast holdfast, List<Object> updated) {
                    Orders orders = (order, token) -> updated.add(order);
                    %s
                    return poll;
                }
            }
            """;

    @Test
    void twoInstancesShareThePartitions(@TempDir Path directory) throws Exception {
        try (URLClassLoader loader = PageExamples.compile("partitions.md", SURROUNDINGS, directory);
                Holdfast holdfast = Holdfast.connect("memory:partitions-page?clock=manual")) {
            Class<?> compiled = loader.loadClass("Examples");
            List<Member> members = new ArrayList<>();
            List<Runnable> polls = new ArrayList<>();
            List<Object> updated = new ArrayList<>();
            for (int instance = 0; instance < 2; instance++) {
                members.add(
                        (Member) compiled.getMethod("listening", Holdfast.class).invoke(null, holdfast));
                polls.add((Runnable)
                        compiled.getMethod("asking", Holdfast.class, List.class).invoke(null, holdfast, updated));
            }
            MemoryControl.of(holdfast).advance(Duration.ofSeconds(10));

            assertThat(members).allMatch(member -> member.owned().size() == 32);
            polls.get(0).run();
            assertThat(updated).hasSize(32);
            polls.get(1).run();
            assertThat(updated)
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, 64).boxed().toList());
            members.forEach(Member::close);
        }
    }
}
