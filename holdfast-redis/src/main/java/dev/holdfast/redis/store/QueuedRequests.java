package dev.holdfast.redis.store;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * The places that one client has in Redis's queues. Only the first few for each name keep repeating their requests: if
 * those do not fit, no later one does. The others rest, and the repeats carry a heartbeat that keeps their places.
 * Redis's messages pass through here on their way to the engine.
 */
final class QueuedRequests implements Store.Listener {
    /** Enough that the front of a queue is made of places that a client of 0.1.0, which knows no heartbeats, respects. */
    static final int REPEATING = 32;

    /** Restores a place that Redis has lost, well before it matters. */
    private static final long RESTING_MILLIS = 60_000;
    /** A request that should repeat and has not for this long is forgotten, or its heartbeat would block the queue. */
    private static final long SILENT_NANOS = TimeUnit.SECONDS.toNanos(3);

    private static final Comparator<Entry> IN_ORDER =
            Comparator.<Entry>comparingLong(entry -> entry.ticket).thenComparing(entry -> entry.id);

    private final Map<String, Line> lines = new ConcurrentHashMap<>();
    private final Store.Listener engine;

    QueuedRequests(Store.Listener engine) {
        this.engine = engine;
    }

    /** Notes that a request is about to be sent, and returns how. */
    Sending sending(Request request) {
        Line line = request.ticket() == 0 ? null : lines.get(request.name());
        if (line == null) {
            return Sending.PLAIN;
        }
        Sending how = line.sending(request.id());
        moveUp(line);
        return how;
    }

    /** Notes an answer, and returns it with the time after which the request is to be repeated. */
    Answer answered(Request request, Answer answer) {
        if (!(answer instanceof Answer.Refused refused) || refused.ticket() == 0) {
            left(request.name(), request.id());
            return answer;
        }
        while (true) {
            Line line = lines.get(request.name());
            if (line == null) {
                lines.putIfAbsent(request.name(), new Line(request.name()));
                continue;
            }
            synchronized (line) {
                if (lines.get(request.name()) == line) {
                    return line.add(request.id(), refused.ticket())
                            ? refused
                            : new Answer.Refused(refused.holder(), refused.ticket(), RESTING_MILLIS);
                }
            }
        }
    }

    @Override
    public void wake(String name, String id) {
        Line line = lines.get(name);
        if (line != null) {
            line.woken(id);
        }
        engine.wake(name, id);
    }

    @Override
    public void granted(String name, String id, long attempt, Answer.Granted grant) {
        left(name, id);
        engine.granted(name, id, attempt, grant);
    }

    @Override
    public void wakeAll() {
        engine.wakeAll();
    }

    @Override
    public void renewAll() {
        engine.renewAll();
    }

    @Override
    public void revoked(String name, String id, long token, String reason) {
        engine.revoked(name, id, token, reason);
    }

    /** Notes that a request has no place any more, if it had one. */
    void left(String name, String id) {
        Line line = lines.get(name);
        if (line != null) {
            line.remove(id);
            moveUp(line);
        }
    }

    private void moveUp(Line line) {
        line.moveUp().forEach(entry -> engine.wake(line.name, entry.id));
    }

    /**
     * How to send a request.
     *
     * @param heartbeat the lowest ticket whose place the request keeps alive with all later ones of this client, or zero
     * @param urgent whether others wait for it, so that it passes a backlog
     */
    record Sending(long heartbeat, boolean urgent) {
        static final Sending PLAIN = new Sending(0, false);
    }

    private static final class Entry {
        final String id;
        final long ticket;
        long activeAt = System.nanoTime();
        boolean woken;

        Entry(String id, long ticket) {
            this.id = id;
            this.ticket = ticket;
        }
    }

    /** This client's places under one name. */
    private final class Line {
        final String name;
        private final Map<String, Entry> byId = new HashMap<>(2);
        private final NavigableSet<Entry> repeating = new TreeSet<>(IN_ORDER);
        private final NavigableSet<Entry> resting = new TreeSet<>(IN_ORDER);

        Line(String name) {
            this.name = name;
        }

        /** Tells whether the request is among those that repeat. */
        synchronized boolean add(String id, long ticket) {
            Entry entry = byId.get(id);
            if (entry != null && entry.ticket == ticket) {
                return !resting.contains(entry);
            }
            remove(id);
            entry = new Entry(id, ticket);
            boolean repeats = repeating.size() < REPEATING || ticket < repeating.last().ticket;
            (repeats ? repeating : resting).add(entry);
            byId.put(id, entry);
            return repeats;
        }

        synchronized Sending sending(String id) {
            Entry entry = byId.get(id);
            if (entry == null) {
                return Sending.PLAIN;
            }
            entry.activeAt = System.nanoTime();
            while (!repeating.isEmpty() && entry.activeAt - repeating.first().activeAt > SILENT_NANOS) {
                byId.remove(repeating.first().id);
                repeating.pollFirst();
            }
            boolean beats = !resting.isEmpty() && repeating.contains(entry);
            boolean urgent = beats || entry.woken;
            entry.woken = false;
            return new Sending(beats ? Math.min(repeating.first().ticket, resting.first().ticket) : 0, urgent);
        }

        synchronized void woken(String id) {
            Entry entry = byId.get(id);
            if (entry != null) {
                entry.woken = true;
            }
        }

        synchronized void remove(String id) {
            Entry entry = byId.remove(id);
            if (entry != null && !repeating.remove(entry)) {
                resting.remove(entry);
            }
        }

        /** Returns the requests that must start to repeat. A line that is empty ends here. */
        synchronized List<Entry> moveUp() {
            List<Entry> moved = new ArrayList<>(0);
            while (repeating.size() < REPEATING && !resting.isEmpty()) {
                Entry next = resting.first();
                next.activeAt = System.nanoTime();
                moved.add(next);
                repeating.add(next);
                resting.pollFirst();
            }
            if (repeating.isEmpty()) {
                lines.remove(name, this);
            }
            return moved;
        }
    }
}
