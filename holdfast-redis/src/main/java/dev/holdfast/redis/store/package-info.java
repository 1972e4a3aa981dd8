/**
 * The Redis store. Nothing here is API: it changes between releases.
 *
 * <p>{@code RedisStore} turns each call into an {@code Operation}, and its {@code Topology} picks the {@code Node}. The
 * node's {@code Pipeline} sends those that are ready together as one call of {@code locks.lua}, and the
 * {@code Subscriber} hears the wake-ups. Each keeps its connection alive through a {@code Link}. All of them keep their
 * state on the client's one I/O thread. What they store is described in docs/stored-format.md.
 */
@NullMarked
package dev.holdfast.redis.store;

import org.jspecify.annotations.NullMarked;
