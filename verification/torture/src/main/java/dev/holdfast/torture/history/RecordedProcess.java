package dev.holdfast.torture.history;

import com.google.common.collect.RangeSet;

/** One process: a client from its start to its end or kill, with the times at which it did not get to run. */
public record RecordedProcess(int client, RangeSet<Long> stalls) {}
