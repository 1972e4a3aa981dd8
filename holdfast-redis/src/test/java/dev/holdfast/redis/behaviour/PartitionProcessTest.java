package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.redis.process.MemberProcess;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members in processes of their own, which work on their partitions all the time. */
class PartitionProcessTest {
    private static final int COUNT = 24;
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private final List<ChildJvm> started = new ArrayList<>();

    @AfterEach
    void killAll() {
        started.forEach(ChildJvm::close);
    }

    @Test
    void membersJoinLeaveAndAreKilledAndNoPartitionIsEverOwnedTwice(@TempDir Path directory)
            throws InterruptedException {
        for (int i = 0; i < 4; i++) {
            started.add(ChildJvm.start(MemberProcess.class, redis.uri(), "PT3S", directory.toString(), "" + COUNT));
        }
        for (ChildJvm child : started) {
            child.awaitLine("ready");
        }
        ChildJvm a = started.get(0);
        ChildJvm b = started.get(1);
        ChildJvm c = started.get(2);
        ChildJvm d = started.get(3);

        List.of(a, b, c).forEach(child -> child.send("join"));
        awaitBalance(a, b, c);

        d.send("join");
        a.send("leave");
        List<List<Integer>> before = awaitBalance(b, c, d);

        b.kill();
        List<List<Integer>> after = awaitBalance(c, d);
        assertThat(after.get(0)).containsAll(before.get(1));
        assertThat(after.get(1)).containsAll(before.get(2));

        // Both hand partitions over slowly, and one dies meanwhile.
        List.of(c, d).forEach(child -> child.send("slow"));
        a.send("join");
        eventually(() -> assertThat(ownedBy(c)).hasSizeLessThan(COUNT / 2));
        c.kill();
        awaitBalance(a, d);

        d.send("quick");
        List.of(a, d).forEach(child -> child.send("leave"));
        eventually(() -> assertThat(redis.keys()).noneMatch(key -> key.contains("outbox")));
        assertNothingBroken();
        assertThat(started).flatMap(ChildJvm::errorLines).noneMatch(line -> line.contains("The listener failed"));
    }

    /** Waits until these members have worked on all partitions and share them evenly, and returns what each owns. */
    private List<List<Integer>> awaitBalance(ChildJvm... members) {
        List<List<Integer>> owned = new ArrayList<>();
        eventually(() -> {
            assertNothingBroken();
            owned.clear();
            for (ChildJvm member : members) {
                owned.add(ownedBy(member));
            }
            int even = COUNT / members.length;
            assertThat(owned).allMatch(own -> own.size() == even || own.size() == even + 1);
            assertThat(owned.stream().flatMap(List::stream).sorted())
                    .containsExactlyElementsOf(IntStream.range(0, COUNT).boxed().toList());
        });
        return owned;
    }

    private void assertNothingBroken() {
        assertThat(started)
                .flatMap(ChildJvm::lines)
                .filteredOn(line -> line.startsWith("broken"))
                .isEmpty();
    }

    private static List<Integer> ownedBy(ChildJvm member) throws InterruptedException {
        member.send("report");
        return NUMBER.matcher(member.awaitLine("owns"))
                .results()
                .map(number -> Integer.valueOf(number.group()))
                .toList();
    }
}
