/** Knows which server has which lock, for one server, Sentinels or a cluster, and keeps up as that changes. */
@NullMarked
package dev.holdfast.redis.store.topology;

import org.jspecify.annotations.NullMarked;
