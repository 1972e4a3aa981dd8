package dev.holdfast.redis.process;

import dev.holdfast.redis.store.connection.IoTasks;
import io.netty.util.concurrent.EventExecutor;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicReference;

/** Runs a periodic task that fails for the first time while the heap is full, and says whether its series would go on. */
public final class PeriodicTaskProcess {
    private PeriodicTaskProcess() {}

    public static void main(String[] args) {
        AtomicReference<Runnable> scheduled = new AtomicReference<>();
        EventExecutor ioThread = (EventExecutor) Proxy.newProxyInstance(
                EventExecutor.class.getClassLoader(), new Class<?>[] {EventExecutor.class}, (proxy, method, given) -> {
                    scheduled.set((Runnable) given[0]);
                    return null;
                });
        var unused = IoTasks.repeat(ioThread, 1, () -> {
            FullHeapProcess.fillHeap();
            throw new OutOfMemoryError();
        });
        boolean thrown = false;
        try {
            scheduled.get().run();
        } catch (OutOfMemoryError e) {
            thrown = true;
        }
        FullHeapProcess.freeHeap();
        System.out.println(thrown ? "series ended" : "series goes on");
    }
}
