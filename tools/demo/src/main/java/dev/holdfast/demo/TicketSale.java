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
    public void play(SceneContext context) throws InterruptedException {
        context.database().write("tickets", TICKETS);
        List<DemoProcess> sellers = Stream.of("seller-a", "seller-b", "seller-c")
                .map(name -> context.launch(name, Seller.class))
                .toList();
        context.awaitReady();

        context.narrate(TICKETS + " tickets go on sale");
        sellers.forEach(DemoProcess::cue);
        long sold = 0;
        for (DemoProcess seller : sellers) {
            seller.awaitSuccess();
            sold += seller.countLines("sells a ticket");
        }

        context.check(
                sold == TICKETS && context.database().read("tickets") == 0,
                "exactly " + TICKETS + " tickets were sold");
    }
}
