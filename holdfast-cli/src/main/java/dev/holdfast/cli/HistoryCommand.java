package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.History;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.HistoryJson;
import dev.holdfast.cli.view.HistoryTables;
import dev.holdfast.cli.view.Moment;
import dev.holdfast.cli.view.TerminalText;
import dev.holdfast.cli.view.Timeline;
import dev.holdfast.util.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "history", header = "Show who held a lock, who waited, and how each lease ended.", footer = """

                It reads what clients with ?history=24h on their URI have recorded, and exits
                with 1 if there is nothing at all. Times are by the store's clock.

                Examples:
                  holdfast history stock:42 --at 02:14
                  holdfast history 'stock:*' --since 2h --html stock.html
                  holdfast history --json | jq '.holds[] | select(.state == "lost")'""")
final class HistoryCommand extends AdminCommand {
    private static final int MAX_LIMIT = 10_000;

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "A name, or a pattern with * and ?. Default: all.")
    String pattern = "*";

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only this far back, such as 2h: from now, or from --at. Default: all that is kept.")
    @Nullable
    Duration since;

    @Option(
            names = "--at",
            paramLabel = "WHEN",
            description = "Only those that held or waited in this minute or second, such as 02:14, '2026-03-01"
                    + " 02:14:05' or 2026-03-01T02:14Z. Without a zone, it is this machine's.")
    @Nullable
    String at;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Show the newest N calls, up to 10,000. Default: 100, or with --html 2,000.")
    @Nullable
    Integer limit;

    @Option(names = "--html", paramLabel = "FILE", description = "Draw a timeline in this file, in place of the table.")
    @Nullable
    Path html;

    private final ZoneId zone = ZoneId.systemDefault();
    private @Nullable Moment moment;

    HistoryCommand(Cli cli) {
        super(cli);
    }

    @Override
    void checkUsage() {
        if (limit != null && (limit < 1 || limit > MAX_LIMIT)) {
            throw new IllegalArgumentException("--limit is " + limit + ". Give 1 to 10,000.");
        }
        moment = at == null ? null : Moment.parse(at, ZonedDateTime.now(zone));
    }

    @Override
    int run(Admin admin) {
        int most = limit != null ? limit : html == null ? 100 : 2000;
        Instant from = moment == null ? Instant.EPOCH : moment.start().minus(since == null ? Duration.ZERO : since);
        History history = moment == null && since != null
                ? admin.history(pattern, since, most)
                : admin.history(pattern, from, moment == null ? Instant.MAX : moment.end(), most);
        HistoryTables tables = new HistoryTables(zone);
        List<String> notes = tables.notes(
                history, moment == null && since != null ? history.readAt().minus(since) : from);
        if (json) {
            out.line(HistoryJson.of(history).toString());
        }
        if (history.keptSince().isEmpty()) {
            cli.errors.say(
                    "This store has no history: nothing was recorded, or all of it has expired. Add history=24h to"
                            + " the URI of the clients that take locks, and check that this URI names their store and prefix.");
            return ExitCode.NO;
        }
        if (html != null) {
            write(html, new Timeline(pattern, history, tables).page(notes));
        }
        if (!json) {
            if (html == null && !history.holds().isEmpty()) {
                tables.holds(history).print(out::line);
                out.line("");
            } else if (html != null) {
                out.line("Drew " + history.holds().size() + " call(s) in " + TerminalText.text(html.toString()) + ".");
            }
            notes.forEach(out::line);
        }
        return ExitCode.OK;
    }

    private static void write(Path file, String page) {
        try {
            Files.writeString(file, page);
        } catch (IOException e) {
            String cause = e instanceof NoSuchFileException ? "its folder does not exist" : e.toString();
            throw new UncheckedIOException("Cannot write " + Text.quote(file.toString()) + ": " + cause, e);
        }
    }
}
