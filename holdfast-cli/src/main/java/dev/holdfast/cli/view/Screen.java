package dev.holdfast.cli.view;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A terminal that is drawn over and over. No mode is changed, so nothing needs restoring however the process ends. */
public record Screen(int rows, int columns) {
    private static final Pattern SIZE = Pattern.compile("([1-9]\\d{0,4}) ([1-9]\\d{0,4})\\s*");
    private static final Screen USUAL = new Screen(24, 80);

    /** Tells whether standard input and output are a terminal that can be drawn on. */
    @SuppressWarnings("SystemConsoleNull") // Main picks the console that is null without a terminal.
    public static boolean isPresent() {
        return System.console() != null && !"dumb".equals(System.getenv("TERM"));
    }

    /** Returns the terminal at its present size. */
    public static Screen measure() {
        try {
            Process stty = new ProcessBuilder("stty", "size")
                    .redirectInput(Redirect.INHERIT)
                    .redirectError(Redirect.DISCARD)
                    .start();
            Matcher size = SIZE.matcher(new String(stty.getInputStream().readAllBytes(), US_ASCII));
            return size.matches()
                    ? new Screen(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)))
                    : USUAL;
        } catch (IOException e) {
            return USUAL;
        }
    }

    /** Returns the text that replaces what is on the screen with as much of these lines as fits. */
    public String frame(List<String> lines) {
        return lines.stream()
                .limit(rows - 1L)
                .map(line -> "\033[K" + TerminalText.clip(line, columns) + "\n")
                .collect(Collectors.joining("", "\033[H", "\033[J"));
    }
}
