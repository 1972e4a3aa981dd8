/** Partitions, which members share out by leases: one for each member, and one for each partition. */
@NullMarked
package dev.holdfast.engine.partitions;

import org.jspecify.annotations.NullMarked;
