package dev.holdfast.torture.history;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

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
        stallMeter = new Thread(new StallMeter(newWriter(), client != CONDUCTOR), "torture-stalls");
        stallMeter.setDaemon(true);
        stallMeter.start();
    }

    /** Records an event that happens now. */
    public void add(Event event, Object... fields) {
        add(System.nanoTime(), event, fields);
    }

    /** Records an event. A field that is a collection is joined with commas. */
    public void add(long time, Event event, Object... fields) {
        LineWriter line = newWriter().start(time, event);
        for (Object field : fields) {
            line.text(field);
        }
        line.write();
    }

    /** Returns a way to record events that also works while the heap is full. */
    public LineWriter newWriter() {
        return new LineWriter(out);
    }

    @Override
    public void close() throws IOException {
        stallMeter.interrupt();
        Uninterruptibles.joinUninterruptibly(stallMeter);
        out.close();
    }
}
