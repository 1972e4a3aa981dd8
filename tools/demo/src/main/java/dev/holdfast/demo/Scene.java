package dev.holdfast.demo;

/** One thing that the demo shows. */
interface Scene {

    String title();

    /** Plays the scene, and throws {@link AssertionError} if it does not end as promised. */
    void play(SceneContext context) throws InterruptedException;
}
