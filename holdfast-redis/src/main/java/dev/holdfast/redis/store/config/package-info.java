/** What a Redis URI or the user's Lettuce client says: servers, credentials, TLS and options. */
@NullMarked
package dev.holdfast.redis.store.config;

import org.jspecify.annotations.NullMarked;
