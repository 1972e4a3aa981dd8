package dev.holdfast.engine.history;

import dev.holdfast.History;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records why grants were removed whose holders did not answer, since those holders cannot. */
public final class Revocations {
    private static final Logger log = LoggerFactory.getLogger(History.class);

    private static final long ANSWER_LIMIT = 1000 * Scheduler.MILLI;

    private Revocations() {}

    /**
     * Makes one short attempt, and never fails. The operator's client seldom has history on, so it goes by the newest
     * batch in the store, and writes nothing if there is none.
     */
    public static void record(ClientContext context, String name, Collection<Holder.Entry> grants, String reason) {
        if (grants.isEmpty() || context.store.lacks(HistoryStore.class)) {
            return;
        }
        try {
            HistoryStore.Page newest = answerTo("read", context.store.readHistory(""));
            List<HistoryFormat.Batch> batches = HistoryFormat.read(newest.text(), any -> false);
            if (batches.isEmpty()) {
                return;
            }
            HistorySettings settings = batches.get(batches.size() - 1).header().settings();
            for (Iterator<Holder.Entry> rest = grants.iterator(); rest.hasNext(); ) {
                // Negative, to differ from the serials of this client's own batches.
                long serial = -context.ids.nextSerial();
                StringBuilder text = new StringBuilder(
                        new HistoryFormat.Header(context.ids.clientId, serial, newest.now(), settings, 0).line());
                while (rest.hasNext() && text.length() < HistoryWriter.BATCH_CHARS) {
                    Holder.Entry grant = rest.next();
                    HistoryFormat.Removal removal =
                            new HistoryFormat.Removal(name, grant.token(), grant.spareTokens(), newest.now(), reason);
                    text.append(HistoryFormat.removalLine(removal, newest.now()));
                }
                answerTo(
                        "written",
                        context.store.appendHistory(text.toString(), settings.keepMillis(), settings.maxBytes()));
            }
        } catch (StoreUnavailableException e) {
            log.warn("Lock {} was revoked, but the history may not say so: {}", Text.quote(name), e.getMessage());
        }
    }

    private static HistoryStore.Page answerTo(String done, CompletableFuture<HistoryStore.Page> request) {
        String cause = "the store did not answer in time";
        try {
            if (Polling.until(request::isDone, Scheduler.MILLI, ANSWER_LIMIT)) {
                return request.join();
            }
        } catch (CompletionException | CancellationException e) {
            cause = Futures.unwrap(e).getMessage();
        }
        throw new StoreUnavailableException("it could not be " + done + ": " + cause);
    }
}
