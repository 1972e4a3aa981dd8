/**
 * Serves {@code zookeeper://} URIs on a session that it keeps alive. Nothing here is API.
 *
 * <p>Each request is a {@code LockRequest}: one ephemeral node in its name's {@code LockQueue}. Nodes belong to a {@code
 * Session}, whose {@code SessionDeadline} says until when the ensemble is sure to keep them. No operation blocks, or
 * repeats a call that failed: the engine does the repeats.
 */
@NullMarked
package dev.holdfast.zookeeper;

import org.jspecify.annotations.NullMarked;
