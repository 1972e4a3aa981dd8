package dev.holdfast.testkit;

/** Starts threads under a name that a test for leaked client threads will not mistake for the client's. */
final class Threads {
    private Threads() {}

    static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, "testkit-" + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
