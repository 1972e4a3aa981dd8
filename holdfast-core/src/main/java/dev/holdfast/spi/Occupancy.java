package dev.holdfast.spi;

import java.util.List;

/** What a store has under one name: its holders in any order, and the live places of its queue in theirs. */
public record Occupancy(List<Holder> holders, List<Place> queue) {}
