package dev.holdfast.torture.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;

/** One process's record. Each line is one write, so a kill loses none, and a freeze holds up no other process. */
public final class Journal implements AutoCloseable {
    /** The client number of the process that runs the servers, the proxies and the faults. */
    public static final int CONDUCTOR = -1;

    static final String SUFFIX = ".journal";

    private final FileOutputStream out;
    private final Thread stallMeter;

    /** Opens the journal of one process of a client, and starts to record the process's stalls in it. */
    public Journal(Path directory, int client, int restarts) {
        try {
            out = new FileOutputStream(
                    directory.resolve(client + "_" + restarts + SUFFIX).toFile(), true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // The conductor has too many threads to ask after each, and they do little but sleep.
        stallMeter = new Thread(new StallMeter(this, client != CONDUCTOR), "torture-stalls");
        stallMeter.setDaemon(true);
        stallMeter.start();
    }

    /** Records an event that happens now. */
    public void add(Event event, Object... fields) {
        add(System.nanoTime(), event, fields);
    }

    /** Records an event. A field that is a collection is joined with commas. */
    public void add(long time, Event event, Object... fields) {
        StringBuilder line = new StringBuilder().append(time).append('\t').append(event);
        for (Object field : fields) {
            String text = field instanceof Collection<?> items
                    ? items.stream().map(String::valueOf).collect(joining(","))
                    : field.toString();
            line.append('\t').append(text.replace('\t', ' ').replace('\n', ' ').replace('\r', ' '));
        }
        try {
            out.write(line.append('\n').toString().getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        stallMeter.interrupt();
        Uninterruptibles.joinUninterruptibly(stallMeter);
        out.close();
    }
}
