package dev.holdfast.cli.run;

import dev.holdfast.util.Threads;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * A child process of the JVM, which Java need not have started.
 *
 * @param exitCode 128+N if signal N has ended it
 */
record ChildProcess(ProcessHandle process, CompletableFuture<Integer> exitCode) {
    static final String UNKNOWN_JAVA = "The launcher does not work with this Java. Use 'java -jar holdfast.jar'";

    /** Has the JDK reap the process when it ends, which it offers only for those that it has started itself. */
    static ChildProcess adopt(ProcessHandle process) {
        try {
            Method completion = Class.forName("java.lang.ProcessHandleImpl")
                    .getDeclaredMethod("completion", long.class, boolean.class);
            completion.setAccessible(true);
            CompletableFuture<?> reaped = (CompletableFuture<?>) completion.invoke(null, process.pid(), true);
            return new ChildProcess(process, reaped.thenApply(Integer.class::cast));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(UNKNOWN_JAVA, e);
        }
    }

    /** A container's first process inherits every orphan, which stays a zombie until it is reaped. */
    static void reapOrphansIfFirstProcess() {
        ProcessHandle self = ProcessHandle.current();
        if (self.pid() == 1) {
            Runnable reap = () -> self.children()
                    .filter(child -> !LinuxProcesses.isRunning(child))
                    .forEach(ChildProcess::adopt);
            var unused = Executors.newSingleThreadScheduledExecutor(new Threads("reaper"))
                    .scheduleWithFixedDelay(reap, 0, 500, TimeUnit.MILLISECONDS);
        }
    }

    boolean isAlive() {
        return !exitCode.isDone();
    }
}
