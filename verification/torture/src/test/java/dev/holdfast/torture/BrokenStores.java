package dev.holdfast.torture;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.internal.ClientClock;
import dev.holdfast.redis.store.RedisStoreProvider;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Retries;
import dev.holdfast.util.Scheduler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The Redis store with one safeguard taken out, each under a URI scheme that exists only on the tests' class path. */
public final class BrokenStores implements StoreProvider, ClientClock.Provider {
    static final String NO_OWNER_CHECK = "no-owner-check";
    static final String NO_MARGIN = "no-margin";
    static final String NOT_REPEATABLE = "not-repeatable";

    static final String LONG_HAND_OFF = "long-hand-off";
    static final String OVERTAKEN_RELEASE = "overtaken-release";
    static final String ALL_REST = "all-rest";

    @Override
    public List<String> schemes() {
        return List.of(NO_OWNER_CHECK, NO_MARGIN, NOT_REPEATABLE, LONG_HAND_OFF, OVERTAKEN_RELEASE, ALL_REST);
    }

    @Override
    public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
        if (uri.scheme().equals(LONG_HAND_OFF)) {
            StoreUri direct = new StoreUri("redis://" + uri.hosts() + "?handoff=direct");
            return new RedisStoreProvider().open(direct, clientId, leaseTime, new TrustsHandOff(listener));
        }
        Store real =
                new RedisStoreProvider().open(new StoreUri("redis://" + uri.hosts()), clientId, leaseTime, listener);
        return switch (uri.scheme()) {
            case NO_OWNER_CHECK -> patched(real, new ReleasesAnyone(real), List.of("release"));
            case NO_MARGIN -> real;
            case ALL_REST -> patched(real, new NobodyRepeats(real), List.of("acquire"));
            case OVERTAKEN_RELEASE ->
                patched(
                        real,
                        new LosesOvertakenReleases(real, new ConcurrentHashMap<>()),
                        List.of("acquire", "release"));
            default ->
                patched(real, new CountsRepeats(real, ConcurrentHashMap.newKeySet()), List.of("acquire", "release"));
        };
    }

    @Override
    public ClientClock clockFor(StoreUri uri) {
        ClientClock real = ClientClock.system();
        return uri.scheme().equals(NO_MARGIN) ? new ClientClock(new SlowClock(real.scheduler()), real.stop()) : real;
    }

    /** Sends the named methods to the patch, and fails at once if the store no longer has them in that form. */
    private static Store patched(Store real, Object patch, List<String> names) {
        for (String name : names) {
            List<Method> replaced = List.of(Store.class.getMethods()).stream()
                    .filter(method -> method.getName().equals(name))
                    .toList();
            if (replaced.isEmpty()) {
                throw new AssertionError("Store has no method " + name);
            }
            replaced.forEach(method -> counterpart(patch, method));
        }
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                real.getClass().getInterfaces(),
                (proxy, method, arguments) -> names.contains(method.getName())
                        ? counterpart(patch, method).invoke(patch, arguments)
                        : method.invoke(real, arguments));
    }

    private static Method counterpart(Object patch, Method method) {
        try {
            return patch.getClass().getMethod(method.getName(), method.getParameterTypes());
        } catch (NoSuchMethodException e) {
            throw new LinkageError("The patch no longer applies to " + method, e);
        }
    }

    /** A release removes whichever grant is there, as a bare DEL would. */
    public record ReleasesAnyone(Store real) {
        public CompletableFuture<Boolean> release(String name, String id) {
            return ((InspectableStore) real)
                    .holder(name)
                    .thenCompose(holder -> real.release(
                            name, holder.map(found -> found.entry().id()).orElse(id)));
        }
    }

    /** A request that is sent again gets a grant that its releases do not find. */
    public record CountsRepeats(Store real, Set<String> repeated) {
        public CompletableFuture<Answer> acquire(Request request) {
            return real.acquire(request).whenComplete((answer, failure) -> {
                if (failure != null) {
                    repeated.add(request.id());
                } else if (answer instanceof Answer.Refused) {
                    repeated.remove(request.id());
                }
            });
        }

        public CompletableFuture<Boolean> release(String name, String id) {
            return repeated.contains(id) ? completedFuture(true) : real.release(name, id);
        }
    }

    /** A grant that a release has passed on is taken for a whole lease. */
    private record TrustsHandOff(Store.Listener engine) implements Store.Listener {
        @Override
        public void wake(String name, String id) {
            engine.wake(name, id);
        }

        @Override
        public void granted(String name, String id, long attempt, Answer.Granted grant) {
            engine.granted(name, id, attempt, new Answer.Granted(grant.token(), grant.spareTokens(), false));
        }
    }

    /** Every waiter rests until it is woken, even the first of its client. */
    public record NobodyRepeats(Store real) {
        public CompletableFuture<Answer> acquire(Request request) {
            return real.acquire(request)
                    .thenApply(answer -> answer instanceof Answer.Refused refused
                            ? new Answer.Refused(refused.holder(), refused.ticket(), 60_000)
                            : answer);
        }
    }

    /** A release leaves a little later, and not at all if a request for its name has overtaken it. */
    public record LosesOvertakenReleases(Store real, Map<String, String> unsent) {
        public CompletableFuture<Answer> acquire(Request request) {
            unsent.remove(request.name());
            return real.acquire(request);
        }

        public CompletableFuture<Boolean> release(String name, String id) {
            unsent.put(name, id);
            CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS).execute(() -> {
                if (unsent.remove(name, id)) {
                    var unused = real.release(name, id);
                }
            });
            return completedFuture(true);
        }
    }

    /** The client's clock runs a fifth slow, so its deadline falls after the store's expiry instead of before. */
    public record SlowClock(Scheduler real) implements Scheduler {

        @Override
        public long now() {
            return real.now() / 5 * 4;
        }

        @Override
        public long set(long time, Runnable task, boolean urgent) {
            return real.set(realTime(time), task, urgent);
        }

        @Override
        public Retries retries() {
            return real.retries();
        }

        @Override
        public void cancel(long time, long number) {
            real.cancel(realTime(time), number);
        }

        private static long realTime(long time) {
            return time > NEVER / 2 ? NEVER : (time / 4 + 1) * 5;
        }
    }
}
