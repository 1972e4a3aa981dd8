/** Takes a lock: queues the caller locally, asks the store, and starts the lease. */
@NullMarked
package dev.holdfast.engine.acquire;

import org.jspecify.annotations.NullMarked;
