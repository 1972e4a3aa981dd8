package dev.holdfast.testkit.net;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Follows one connection, to tell pub/sub messages from replies and to pair each reply with its request. */
final class Conversation {
    private static final Set<String> MESSAGES = Set.of("MESSAGE", "PMESSAGE", "SMESSAGE");
    private static final Set<String> SUBSCRIPTIONS =
            Set.of("SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE", "SUNSUBSCRIBE");

    /** A request, with the traps that it matched when it was sent. */
    record Request(Frame frame, List<ReplyTrap> traps) {}

    private final Deque<Request> unanswered = new ArrayDeque<>();
    private boolean subscriber;

    synchronized void sent(Request request) {
        if (!request.frame().name().isEmpty()) {
            subscriber |= SUBSCRIPTIONS.contains(request.frame().name());
            unanswered.add(request);
        }
    }

    synchronized boolean isMessage(Frame frame) {
        return subscriber && MESSAGES.contains(frame.name());
    }

    /** Returns the request that this frame answers, if it is the first answer to one. */
    synchronized Optional<Request> answeredBy(Frame frame) {
        Request oldest = unanswered.peek();
        if (oldest == null || isMessage(frame)) {
            return Optional.empty();
        }
        // A subscription is confirmed once for each channel, so a confirmation may be left over from an earlier one.
        boolean confirmation = frame.isPush() || (subscriber && SUBSCRIPTIONS.contains(frame.name()));
        if (confirmation && !frame.name().equals(oldest.frame().name())) {
            return Optional.empty();
        }
        return Optional.of(unanswered.remove());
    }
}
