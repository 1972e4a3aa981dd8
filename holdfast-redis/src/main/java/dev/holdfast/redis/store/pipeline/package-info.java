/** Carries operations to one server: queues them, sends them in batches, and gives each its reply. */
@NullMarked
package dev.holdfast.redis.store.pipeline;

import org.jspecify.annotations.NullMarked;
