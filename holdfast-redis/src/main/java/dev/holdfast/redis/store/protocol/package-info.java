/** What is said to Redis and how its replies are read: keys, script operations and their encoding. It does no I/O. */
@NullMarked
package dev.holdfast.redis.store.protocol;

import org.jspecify.annotations.NullMarked;
