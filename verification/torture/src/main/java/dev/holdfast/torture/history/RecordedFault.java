package dev.holdfast.torture.history;

import java.util.Set;

/**
 * A fault as it happened, from its start until it was healed.
 *
 * @param client whom it hit, or {@link Journal#CONDUCTOR} for the servers
 * @param forgotten the names whose confirmed writes the store, in its mode, may have lost during it
 */
public record RecordedFault(String name, TimeSpan span, FaultImpact impact, int client, Set<TargetLock> forgotten) {}
