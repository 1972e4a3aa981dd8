package dev.holdfast.cli;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.cli.view.Cells;
import dev.holdfast.cli.view.Exit;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.util.List;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns every failure into one line on standard error, and an exit code. */
final class Errors {
    private final PrintWriter err;
    private final List<String> arguments;

    Errors(PrintWriter err, List<String> arguments) {
        this.err = err;
        this.arguments = arguments;
    }

    /** The parser repeats a word that it does not understand, and that may be a misplaced URI. */
    void say(String message) {
        err.println("holdfast: " + Cells.line(Passwords.hide(arguments, message)));
        err.flush();
    }

    int report(Throwable failure) {
        int code = codeOf(failure);
        if (failure instanceof ParameterException usage) {
            say(explain(usage));
        } else if (code == Exit.INTERNAL) {
            say("Unexpected failure: " + failure);
        } else if (code != Exit.BROKEN_PIPE) {
            say(String.valueOf(failure.getMessage()));
        }
        return code;
    }

    static int codeOf(Throwable failure) {
        if (failure instanceof ParameterException || failure instanceof IllegalArgumentException) {
            return Exit.USAGE;
        }
        if (failure instanceof ConfigurationException) {
            return failure.getCause() instanceof URISyntaxException ? Exit.USAGE : Exit.REFUSED;
        }
        if (failure instanceof LockTimeoutException) {
            return Exit.BUSY;
        }
        if (failure instanceof StoreUnavailableException) {
            return Exit.UNREACHABLE;
        }
        if (failure instanceof LeaseLostException) {
            return Exit.LOST;
        }
        if (failure instanceof UncheckedIOException) {
            // Java gives the system's error only as text.
            return String.valueOf(failure.getMessage()).contains("Broken pipe") ? Exit.BROKEN_PIPE : Exit.OUTPUT_FAILED;
        }
        return failure instanceof HoldfastException ? Exit.NO : Exit.INTERNAL;
    }

    private static String explain(ParameterException usage) {
        String message = String.valueOf(usage.getMessage()).replaceFirst("\\.?$", ".");
        if (usage instanceof UnmatchedArgumentException unknown
                && !unknown.getSuggestions().isEmpty()) {
            message += " Did you mean " + unknown.getSuggestions().get(0) + "?";
        }
        return message + " See '" + usage.getCommandLine().getCommandSpec().qualifiedName() + " --help'.";
    }
}
