package dev.holdfast.demo;

import dev.holdfast.demo.app.Cashier;
import java.sql.SQLException;

/** The database fence: the same freeze loses an update without it, and none with it. */
final class FencedHolder implements Scene {

    @Override
    public String title() {
        return "A holder freezes in an SQL transaction, and the database fence stops it";
    }

    @Override
    public void play(SceneContext context) throws InterruptedException {
        try (Bank bank = new Bank()) {
            DemoProcess stale = context.launch("cashier-a", Cashier.class, bank.url(), "10");
            DemoProcess fresh = context.launch("cashier-b", Cashier.class, bank.url(), "50");
            context.awaitReady();

            context.narrate("an embedded H2 database has an account; first, without the fence");
            overtake(context, stale, fresh);
            context.check(bank.balance() == 110, "as feared, cashier-b's 50 are lost: the balance is 110, not 160");

            context.narrate("now the same, behind the fence");
            overtake(context, stale, fresh);
            stale.awaitSuccess();
            fresh.awaitSuccess();
            context.check(stale.countLines("commits") == 1, "cashier-a could not commit this time, and knows it");
            context.check(bank.balance() == 160, "cashier-b's 50 are safe: the balance is 160");
        } catch (SQLException e) {
            throw new IllegalStateException("The embedded database has failed", e);
        }
    }

    private static void overtake(SceneContext context, DemoProcess stale, DemoProcess fresh)
            throws InterruptedException {
        stale.cue();
        stale.awaitLine("has the lock");
        stale.jvm().freeze();
        context.narrate("cashier-a freezes between its read and its write; cashier-b asks for the lock");

        fresh.cue();
        fresh.awaitLine("has the lock");
        fresh.cue();
        fresh.awaitLine("commits");

        context.narrate("cashier-a wakes up, and carries on");
        stale.jvm().thaw();
        stale.cue();
        stale.awaitLine("gets a LeaseLostException");
    }
}
