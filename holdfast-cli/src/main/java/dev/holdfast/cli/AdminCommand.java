package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.Holdfast;
import dev.holdfast.cli.view.Output;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** A subcommand that uses the admin API, and answers in text or in JSON. */
abstract class AdminCommand implements Callable<Integer> {
    final Cli cli;
    final Output out;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    AdminCommand(Cli cli) {
        this.cli = cli;
        this.out = cli.out;
    }

    @Override
    public Integer call() throws InterruptedException {
        checkUsage();
        try (Holdfast holdfast = cli.client().build()) {
            return run(holdfast);
        }
    }

    /** Refuses bad options before the store is contacted. */
    void checkUsage() {}

    int run(Holdfast holdfast) throws InterruptedException {
        return run(holdfast.admin());
    }

    /** Returns the exit code. */
    abstract int run(Admin admin) throws InterruptedException;

    static void requirePositive(String option, long value) {
        if (value < 1) {
            throw new IllegalArgumentException(option + " is " + value + ". Give 1 or more.");
        }
    }
}
