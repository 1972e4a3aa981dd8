package dev.holdfast.cli;

import dev.holdfast.Holdfast;
import java.io.IOException;

/** Takes one lock, and once told to, another. Its arguments are the URI, the thread's name and the two names. */
final class Diner {

    private Diner() {}

    public static void main(String[] arguments) throws IOException {
        Thread.currentThread().setName(arguments[1]);
        try (Holdfast holdfast = Holdfast.connect(arguments[0])) {
            holdfast.getLock(arguments[2]).lock();
            System.out.println("holding");
            if (System.in.read() >= 0) {
                holdfast.getLock(arguments[3]).lock();
                System.out.println("both");
            }
        }
    }
}
