package dev.holdfast.torture.history;

import java.util.List;

/**
 * All journals of a run, put together.
 *
 * @param holds those that were seen valid, by their start
 * @param fenced how often the counter refused a stale token
 */
public record History(
        TimeSpan span,
        List<RecordedProcess> processes,
        List<Call> calls,
        List<Hold> holds,
        List<RecordedFault> faults,
        List<Numbered> writes,
        long fenced,
        List<Numbered> jobRuns,
        List<Note> notes) {

    /** A counter's value that was written, or a job's tick that was run. */
    public record Numbered(long time, Call call, TargetLock target, long number) {}

    /** A recovery, a sweep for residue, misbehaviour, or a member's stay. The text names what was wrong, or the member. */
    public record Note(Event kind, TimeSpan span, String text) {}

    /** Returns the holds on one name, by their start. */
    public List<Hold> holdsOn(TargetLock target) {
        return holds.stream().filter(hold -> hold.target() == target).toList();
    }

    /** Returns the notes of one kind. */
    public List<Note> notes(Event kind) {
        return notes.stream().filter(note -> note.kind() == kind).toList();
    }

    /** Returns how many leases came from another caller of the same client, with no grant of their own. */
    public long handOffs() {
        return holds.size()
                - holds.stream()
                        .map(hold -> hold.target() + hold.grantId())
                        .distinct()
                        .count();
    }
}
