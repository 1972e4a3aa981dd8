package dev.holdfast.testkit.process;

/** Starts threads under a name that a test for leaked client threads will not mistake for the client's. */
public final class Threads {
    private Threads() {}

    public static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, "testkit-" + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
