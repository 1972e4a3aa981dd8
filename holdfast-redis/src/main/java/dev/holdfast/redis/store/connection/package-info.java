/** Opens connections on the one I/O thread, replaces those that break or fall silent, and explains their errors. */
@NullMarked
package dev.holdfast.redis.store.connection;

import org.jspecify.annotations.NullMarked;
