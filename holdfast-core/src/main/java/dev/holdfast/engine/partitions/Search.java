package dev.holdfast.engine.partitions;

import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Futures;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One pass over partitions, to find free ones. It looks before its member tries, because a look is only a read on every
 * store, and is no call in the meters. It goes no further than it is asked to.
 */
final class Search {
    private static final int LOOKS_AT_ONCE = 64;

    private final PartitionMember member;
    private final PartitionsView group;
    private final ClientContext context;
    private final Queue<Integer> unseen;
    private final Queue<Integer> free = new ArrayDeque<>();
    private Map<Integer, CompletableFuture<Optional<Holder>>> looks = Map.of();

    Search(PartitionMember member, PartitionsView group, List<Integer> partitions) {
        this.member = member;
        this.group = group;
        context = group.context();
        unseen = new ArrayDeque<>(partitions);
    }

    /** Returns a partition that was free just now, or else nothing, and wakes the member when there may be more. */
    @Nullable
    Integer next() {
        if (free.isEmpty() && looks.values().stream().allMatch(CompletableFuture::isDone)) {
            looks.forEach(this::note);
            looks = Map.of();
            if (free.isEmpty() && !unseen.isEmpty()) {
                lookFurther();
            }
        }
        return free.poll();
    }

    boolean isOver() {
        return free.isEmpty() && unseen.isEmpty() && looks.isEmpty();
    }

    private void lookFurther() {
        Map<Integer, CompletableFuture<Optional<Holder>>> sent = new HashMap<>();
        while (sent.size() < LOOKS_AT_ONCE && !unseen.isEmpty()) {
            int partition = unseen.remove();
            sent.put(partition, context.store.holder(group.lockOf(partition).name()));
        }
        looks = sent;
        context.retries.whenDone(Futures.all(sent.values().stream()), member::wake);
    }

    /** A failure is passed over, so that one name that cannot be read does not hide the others. */
    private void note(int partition, CompletableFuture<Optional<Holder>> look) {
        Throwable failure = look.handle((holder, error) -> error).join();
        if (failure != null) {
            member.report(Errors.storeFailure("inspect", group.lockOf(partition).name(), Futures.unwrap(failure)));
            if (looks.values().stream().allMatch(CompletableFuture::isCompletedExceptionally)) {
                unseen.clear();
            }
        } else if (look.join().isEmpty()) {
            free.add(partition);
        }
    }
}
