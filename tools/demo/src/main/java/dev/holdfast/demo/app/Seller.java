package dev.holdfast.demo.app;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import java.io.IOException;

/** Sells tickets until none are left. It shows {@code getLock}, a {@link java.util.concurrent.locks.Lock}. */
public final class Seller {
    private Seller() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        try (Holdfast holdfast = ProgramSupport.connect();
                Database database = ProgramSupport.openDatabase()) {
            ProgramSupport.awaitStart();
            DistributedLock lock = holdfast.getLock("tickets");
            boolean sold;
            do {
                lock.lock();
                try {
                    sold = sellOne(database);
                } finally {
                    lock.unlock();
                }
            } while (sold);
        }
    }

    // Read, pause, write: without the lock, two sellers would sell the same ticket.
    private static boolean sellOne(Database database) throws InterruptedException {
        int left = database.read("tickets");
        if (left == 0) {
            System.out.println("finds none left");
            return false;
        }
        Thread.sleep(100); // Taking the payment.
        database.write("tickets", left - 1);
        System.out.println("sells a ticket, " + (left - 1) + " left");
        return true;
    }
}
