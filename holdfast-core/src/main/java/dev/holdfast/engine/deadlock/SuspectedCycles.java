package dev.holdfast.engine.deadlock;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells real cycles from those that only seem so because notices are of different ages. A cycle is real once each of its
 * clients has repeated its part in a notice written after the cycle was first read: all its waits then overlapped.
 */
public final class SuspectedCycles {
    /** The next notice may have been written before the reading, and still have been on its way. */
    private static final int LATER_NOTICES = 2;

    private Map<Set<String>, WaitCycle> firstSeen = Map.of();

    /** Takes the next reading, and returns its cycles that are now known to be real. */
    public List<WaitCycle> confirmedIn(WaitGraph graph) {
        Map<Set<String>, WaitCycle> stillSeen = new HashMap<>();
        List<WaitCycle> confirmed = new ArrayList<>();
        for (WaitCycle cycle : graph.cycles()) {
            WaitCycle first = firstSeen.getOrDefault(cycle.identity(), cycle);
            stillSeen.put(cycle.identity(), first);
            if (isRepeated(first, cycle)) {
                confirmed.add(cycle);
            }
        }
        firstSeen = stillSeen;
        return confirmed;
    }

    /** Returns how many cycles the last reading showed, real or not. */
    public int count() {
        return firstSeen.size();
    }

    private static boolean isRepeated(WaitCycle first, WaitCycle latest) {
        Map<String, Long> posted = new HashMap<>();
        first.edges().stream()
                .map(edge -> edge.holder().notice())
                .forEach(notice -> posted.put(notice.clientId(), notice.posted()));
        return latest.edges().stream()
                .map(edge -> edge.holder().notice())
                .allMatch(notice ->
                        notice.posted() - posted.getOrDefault(notice.clientId(), notice.posted()) >= LATER_NOTICES);
    }
}
