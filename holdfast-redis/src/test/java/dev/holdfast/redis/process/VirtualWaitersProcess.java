package dev.holdfast.redis.process;

import static dev.holdfast.contract.support.Waits.awaitPlace;
import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.contract.support.CriticalSection;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;

/** A process in which 10,000 virtual threads wait for one lock that is held elsewhere. Arguments: URI, name. */
public final class VirtualWaitersProcess {

    private VirtualWaitersProcess() {}

    public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
        // By reflection, because the tests are compiled for Java 17.
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        ThreadFactory virtual = (ThreadFactory)
                Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);

        try (Holdfast client = Holdfast.connect(args[0])) {
            CriticalSection section = new CriticalSection();
            List<Thread> threads = Stream.generate(
                            () -> virtual.newThread(() -> visit(client.getLock(args[1]), section)))
                    .limit(10_000)
                    .toList();
            threads.forEach(Thread::start);
            eventually(() -> assertThat(threads.stream()
                            .filter(thread -> thread.getState() != Thread.State.WAITING)
                            .count())
                    .isZero());
            awaitPlace(client.getMutex(args[1]));
            System.out.println(
                    "parked on " + ManagementFactory.getThreadMXBean().getPeakThreadCount());

            for (Thread thread : threads) {
                thread.join();
            }
            System.out.println("visits " + section.visits());
        }
    }

    private static void visit(DistributedLock lock, CriticalSection section) {
        lock.lock();
        try {
            section.visit(lock.currentLease());
        } finally {
            lock.unlock();
        }
    }
}
