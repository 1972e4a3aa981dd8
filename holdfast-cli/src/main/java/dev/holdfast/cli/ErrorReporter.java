package dev.holdfast.cli;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.TerminalText;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.util.List;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns every failure into one line on standard error, and an exit code. */
final class ErrorReporter {
    private final PrintWriter err;
    private final List<String> arguments;

    ErrorReporter(PrintWriter err, List<String> arguments) {
        this.err = err;
        this.arguments = arguments;
    }

    /** The parser repeats a word that it does not understand, and that may be a misplaced URI. */
    void say(String message) {
        err.println("holdfast: " + TerminalText.line(Passwords.hide(arguments, message)));
        err.flush();
    }

    int report(Throwable failure) {
        int code = codeOf(failure);
        if (failure instanceof ParameterException usage) {
            say(explain(usage));
        } else if (code == ExitCode.INTERNAL) {
            say("Unexpected failure: " + failure);
        } else if (code != ExitCode.BROKEN_PIPE) {
            say(String.valueOf(failure.getMessage()));
        }
        return code;
    }

    static int codeOf(Throwable failure) {
        if (failure instanceof ParameterException || failure instanceof IllegalArgumentException) {
            return ExitCode.USAGE;
        }
        if (failure instanceof ConfigurationException) {
            return failure.getCause() instanceof URISyntaxException ? ExitCode.USAGE : ExitCode.REFUSED;
        }
        if (failure instanceof LockTimeoutException) {
            return ExitCode.BUSY;
        }
        if (failure instanceof StoreUnavailableException) {
            return ExitCode.UNREACHABLE;
        }
        if (failure instanceof LeaseLostException) {
            return ExitCode.LOST;
        }
        if (failure instanceof UncheckedIOException) {
            // Java gives the system's error only as text.
            return String.valueOf(failure.getMessage()).contains("Broken pipe")
                    ? ExitCode.BROKEN_PIPE
                    : ExitCode.OUTPUT_FAILED;
        }
        return failure instanceof HoldfastException ? ExitCode.NO : ExitCode.INTERNAL;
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
