/** Throw-away Redis servers: alone, watched by Sentinels, or in a cluster. */
@NullMarked
package dev.holdfast.testkit.redis;

import org.jspecify.annotations.NullMarked;
