package dev.holdfast.torture.check;

/** What is checked, and in what unit the checks are counted. */
public enum Promise {
    EXCLUSION("Valid leases fit together", "holds"),
    TOKENS("Tokens rise", "holds"),
    COUNTER("The fenced counter loses no update", "writes"),
    LOSS_TOLD("A loss is told once, before the next grant", "losses"),
    GRANT_KEPT("No lease ends before its deadline", "holds"),
    RENEWAL("No lease runs out without an outage", "holds"),
    NO_ORPHANS("No free name is waited for over 2 s", "gaps"),
    HONEST_WAITS("A timed call ends within its wait plus 1 s", "calls"),
    FAIR_ORDER("The fair lock keeps the order of arrival", "pairs"),
    JOB_ONCE("A job runs once for a tick", "runs"),
    BALANCE("Partitions are shared evenly within 10 s", "changes"),
    PROGRESS("Every name and client moves after healing", "healings"),
    NO_RESIDUE("No key, connection or thread is left", "sweeps"),
    API("Calls fail and call back only as documented", "calls");

    private final String text;
    private final String unit;

    Promise(String text, String unit) {
        this.text = text;
        this.unit = unit;
    }

    /** Returns the promise in words. */
    public String text() {
        return text;
    }

    /** Returns what its checks are counted in. */
    public String unit() {
        return unit;
    }
}
