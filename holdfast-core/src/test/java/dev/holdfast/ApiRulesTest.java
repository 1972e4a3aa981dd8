package dev.holdfast;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.memory.MemoryControl;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the package's Javadoc says of every call. */
class ApiRulesTest {
    private static final Map<Class<?>, Object> GOOD_ARGUMENTS = Map.ofEntries(
            Map.entry(String.class, "id:1"),
            Map.entry(Duration.class, ofSeconds(1)),
            Map.entry(Instant.class, Instant.EPOCH),
            Map.entry(TimeUnit.class, TimeUnit.SECONDS),
            Map.entry(int.class, 1),
            Map.entry(long.class, 1L),
            Map.entry(Collection.class, List.of("x")),
            Map.entry(LockOptions.class, LockOptions.defaults()),
            Map.entry(Leasable.Body.class, (Leasable.Body<Long, RuntimeException>) Lease::token),
            Map.entry(Leasable.Action.class, (Leasable.Action<RuntimeException>) Lease::checkValid),
            Map.entry(Function.class, (Function<Lease, CompletableFuture<Lease>>) CompletableFuture::completedFuture));

    @AutoClose
    private final Holdfast holdfast = Holdfast.connect("memory:api-rules");

    @Test
    void nullIsAnIllegalArgumentEverywhereAndIsRefusedBeforeTheStoreIsAsked() throws InterruptedException {
        Lease lease = holdfast.getMutex("one").acquire();
        Lease several = holdfast.getMultiLock("two", "three").acquire();
        Election.Candidate candidate = holdfast.getElection("four").join();
        MemoryControl.of(holdfast).setReachable(false);

        refusesNull(Holdfast.class, holdfast);
        refusesNull(Holdfast.Builder.class, Holdfast.builder());
        refusesNull(LockOptions.class, LockOptions.defaults());
        refusesNull(DistributedLock.class, holdfast.getLock("x"));
        refusesNull(Mutex.class, holdfast.getMutex("x"));
        refusesNull(DistributedReadWriteLock.class, holdfast.getReadWriteLock("x"));
        refusesNull(DistributedSemaphore.class, holdfast.getSemaphore("x", 2));
        refusesNull(MultiLock.class, holdfast.getMultiLock("x", "y"));
        refusesNull(Election.class, holdfast.getElection("x"));
        refusesNull(Election.Candidate.class, candidate);
        refusesNull(Job.class, holdfast.getJob("x"));
        refusesNull(Admin.class, holdfast.admin());
        refusesNull(Lease.class, lease);
        refusesNull(Lease.class, several);
        refusesNull(MemoryControl.class, MemoryControl.of(holdfast));
        MemoryControl.of(holdfast).setReachable(true);
    }

    @Test
    void everyCallThatNeedsTheStoreSaysThatTheClientIsClosed() {
        holdfast.close();
        Duration wait = ofSeconds(1);
        List<ThrowingCallable> calls = List.of(
                holdfast.getLock("x")::lock,
                holdfast.getLock("x")::isLocked,
                holdfast.getMutex("x")::tryAcquire,
                () -> holdfast.getMutex("x").release("owner"),
                holdfast.getSemaphore("x", 2)::availablePermits,
                () -> holdfast.getMultiLock("x", "y").acquire(wait),
                holdfast.getElection("x")::join,
                holdfast.getElection("x")::leader,
                () -> holdfast.getJob("x").run(Instant.EPOCH, wait, lease -> {}),
                () -> holdfast.admin().list("*", 1),
                () -> holdfast.admin().forceRelease("x", "why"),
                holdfast.admin()::deadlocks);
        List<CompletableFuture<?>> futures = List.of(
                holdfast.getMutex("x").acquireAsync(),
                holdfast.getMultiLock("x", "y").callAsync(wait, CompletableFuture::completedFuture),
                holdfast.getJob("x").runAsync(Instant.EPOCH, wait, CompletableFuture::completedFuture));

        calls.forEach(call -> assertThatThrownBy(call)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed"));
        futures.forEach(future -> assertThatThrownBy(future::join).hasCauseInstanceOf(IllegalStateException.class));
        assertThat(holdfast).hasToString("Holdfast[\"holdfast\", closed]");
    }

    private static <T> void refusesNull(Class<T> type, T target) {
        // A missing URI is reported when the client is built.
        List<String> exempt = List.of("equals", "uri", "connect");
        List<Method> tried = new ArrayList<>();
        for (Method method : type.getMethods()) {
            Class<?>[] parameters = method.getParameterTypes();
            for (int i = 0; i < parameters.length; i++) {
                if (!parameters[i].isPrimitive() && !exempt.contains(method.getName())) {
                    Object[] arguments =
                            Arrays.stream(parameters).map(GOOD_ARGUMENTS::get).toArray();
                    arguments[i] = null;
                    assertThatThrownBy(() -> method.invoke(target, arguments), "argument %d of %s", i, method)
                            .cause()
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasMessageContaining("null");
                    tried.add(method);
                }
            }
        }
        assertThat(tried).isNotEmpty();
    }
}
