/**
 * The Redis store, which turns each call of the engine into operations and hears the wake-ups. Nothing here or in the
 * packages below is API: it changes between releases.
 *
 * <p>{@code RedisStore} makes an {@code Operation}, and its {@code Topology} picks the {@code RedisNode}. The node's
 * {@code Pipeline} sends those that are ready together as one call of {@code locks.lua}. Each of the packages {@code
 * config}, {@code protocol}, {@code connection}, {@code pipeline} and {@code topology} uses only those before it. What
 * they store is described in docs/stored-format.md.
 */
@NullMarked
package dev.holdfast.redis.store;

import org.jspecify.annotations.NullMarked;
