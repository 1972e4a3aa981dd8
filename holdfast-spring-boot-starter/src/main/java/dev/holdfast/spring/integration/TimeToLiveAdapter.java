package dev.holdfast.spring.integration;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.DistributedLock;
import dev.holdfast.util.Limits;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** Gives a lock the interface that Spring Integration 7 added, which this jar cannot name while it also serves 6. */
final class TimeToLiveAdapter implements InvocationHandler {
    private static final String NAME = "org.springframework.integration.support.locks.DistributedLock";
    private static final ClassLoader LOADER = TimeToLiveAdapter.class.getClassLoader();
    private static final @Nullable Class<?> TYPE =
            ClassUtils.isPresent(NAME, LOADER) ? ClassUtils.resolveClassName(NAME, LOADER) : null;

    private final DistributedLock lock;

    private TimeToLiveAdapter(DistributedLock lock) {
        this.lock = lock;
    }

    static DistributedLock addTo(DistributedLock lock) {
        if (TYPE == null) {
            return lock;
        }
        Class<?>[] types = {DistributedLock.class, TYPE};
        return (DistributedLock) Proxy.newProxyInstance(LOADER, types, new TimeToLiveAdapter(lock));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("equals")) {
            return proxy.getClass().isInstance(arguments[0])
                    && Proxy.getInvocationHandler(arguments[0]) instanceof TimeToLiveAdapter other
                    && lock.equals(other.lock);
        }
        if (!method.getDeclaringClass().equals(TYPE)) {
            return AopUtils.invokeJoinpointUsingReflection(lock, method, arguments);
        }
        return switch (method.getName()) {
            case "lock" -> {
                lock.lock(nanos("The time to live", arguments[0]), NANOSECONDS);
                yield null;
            }
            case "tryLock" ->
                lock.tryLock(nanos("The wait", arguments[0]), nanos("The time to live", arguments[1]), NANOSECONDS);
            default -> InvocationHandler.invokeDefault(proxy, method, arguments);
        };
    }

    private static long nanos(String what, Object duration) {
        return NANOSECONDS.convert((Duration) Limits.present(what, duration));
    }
}
