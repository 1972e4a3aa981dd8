/** What the Redis store offers beyond a URI. With a URI alone, an application needs nothing from this package. */
@NullMarked
package dev.holdfast.redis;

import org.jspecify.annotations.NullMarked;
