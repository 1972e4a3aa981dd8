package dev.holdfast.demo.app;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import java.io.IOException;

/**
 * Sets a price. It shows the two defences against a pause that outlasts the lease: the holder is told of its loss, and
 * the database refuses its old fencing token.
 */
public final class PriceEditor {
    private PriceEditor() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        int price = Integer.parseInt(args[0]);
        try (Holdfast holdfast = ProgramSupport.connect();
                Database database = ProgramSupport.openDatabase()) {
            ProgramSupport.awaitStart();
            try (Lease lease = holdfast.getMutex("price").acquire()) {
                lease.onLost(loss -> System.out.println("is told that its lease is lost: " + loss.reason()));
                System.out.println("has the lock with token " + lease.token());

                ProgramSupport.awaitCue(); // Working out the price.

                // Checking isValid() first is not enough, as a pause can fall between the check and the write.
                boolean accepted = database.writeFenced("price", price, lease.token());
                System.out.println("writes price " + price + " with token " + lease.token() + ": "
                        + (accepted ? "accepted" : "refused"));
            } catch (LeaseLostException lost) {
                System.out.println("gets a LeaseLostException when it releases");
            }
        }
    }
}
