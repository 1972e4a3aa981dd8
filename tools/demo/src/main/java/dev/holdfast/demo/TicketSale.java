package dev.holdfast.demo;

import dev.holdfast.demo.app.Seller;
import java.util.List;
import java.util.stream.Stream;

/** Exclusion: a read and a write that would race are safe under the lock. */
final class TicketSale implements Scene {
    private static final int TICKETS = 9;

    @Override
    public String title() {
        return "Three workers sell from one stock, and do not oversell";
    }

    @Override
    public void play(Stage stage) throws InterruptedException {
        stage.database().write("tickets", TICKETS);
        List<Actor> sellers = Stream.of("seller-a", "seller-b", "seller-c")
                .map(name -> stage.cast(name, Seller.class))
                .toList();
        stage.awaitReady();

        stage.narrate(TICKETS + " tickets go on sale");
        sellers.forEach(Actor::cue);
        long sold = 0;
        for (Actor seller : sellers) {
            seller.awaitSuccess();
            sold += seller.countLines("sells a ticket");
        }

        stage.check(
                sold == TICKETS && stage.database().read("tickets") == 0, "exactly " + TICKETS + " tickets were sold");
    }
}
