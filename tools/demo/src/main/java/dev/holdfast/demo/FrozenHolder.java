package dev.holdfast.demo;

import dev.holdfast.demo.app.PriceEditor;

/** Loss and fencing: no lock can stop a paused process from acting late, but its token gives it away. */
final class FrozenHolder implements Scene {

    @Override
    public String title() {
        return "A frozen holder is told of its loss, and its stale write is refused";
    }

    @Override
    public void play(SceneContext context) throws InterruptedException {
        DemoProcess stale = context.launch("editor-a", PriceEditor.class, "100");
        DemoProcess fresh = context.launch("editor-b", PriceEditor.class, "120");
        context.awaitReady();

        stale.cue();
        long staleToken = stale.awaitGrant();
        stale.jvm().freeze();
        context.narrate("editor-a freezes, as in a long GC pause; editor-b asks for the lock");

        fresh.cue();
        long freshToken = fresh.awaitGrant();
        fresh.cue();
        fresh.awaitSuccess();

        context.narrate("editor-a wakes up, and carries on with its write");
        stale.jvm().thaw();
        stale.awaitLine("is told that its lease is lost");
        stale.cue();
        String lateWrite = stale.awaitLine("writes price");
        stale.awaitSuccess();

        context.check(
                stale.countLines("is told") == 1 && stale.countLines("gets a LeaseLostException") == 1,
                "editor-a was told of its loss, by its listener and on release");
        context.check(staleToken < freshToken && lateWrite.endsWith("refused"), "the database refused its lower token");
        context.check(context.database().read("price") == 120, "editor-b's price of 120 stands");
    }
}
