/**
 * The ZooKeeper store. Internal: it is reached through {@code zookeeper://} URIs.
 *
 * <p>Each request is a {@code Claim}: one ephemeral node in its name's {@code Line}. Nodes belong to a {@code Session},
 * whose {@code Tenure} says until when the ensemble is sure to keep them. Nothing here blocks, or repeats a call that
 * failed: the engine does the repeats.
 */
@NullMarked
package dev.holdfast.zookeeper;

import org.jspecify.annotations.NullMarked;
