package dev.holdfast.demo;

import dev.holdfast.demo.app.PriceEditor;

/** Loss and fencing: no lock can stop a paused process from acting late, but its token gives it away. */
final class FrozenHolder implements Scene {

    @Override
    public String title() {
        return "A frozen holder is told of its loss, and its stale write is refused";
    }

    @Override
    public void play(Stage stage) throws InterruptedException {
        Actor stale = stage.cast("editor-a", PriceEditor.class, "100");
        Actor fresh = stage.cast("editor-b", PriceEditor.class, "120");
        stage.awaitReady();

        stale.cue();
        long staleToken = stale.awaitGrant();
        stale.jvm().freeze();
        stage.narrate("editor-a freezes, as in a long GC pause; editor-b asks for the lock");

        fresh.cue();
        long freshToken = fresh.awaitGrant();
        fresh.cue();
        fresh.awaitSuccess();

        stage.narrate("editor-a wakes up, and carries on with its write");
        stale.jvm().thaw();
        stale.awaitLine("is told that its lease is lost");
        stale.cue();
        String lateWrite = stale.awaitLine("writes price");
        stale.awaitSuccess();

        stage.check(
                stale.countLines("is told") == 1 && stale.countLines("gets a LeaseLostException") == 1,
                "editor-a was told of its loss, by its listener and on release");
        stage.check(staleToken < freshToken && lateWrite.endsWith("refused"), "the database refused its lower token");
        stage.check(stage.database().read("price") == 120, "editor-b's price of 120 stands");
    }
}
