/** Text, argument checks, threads and timers, none of which knows what a lock is. */
@NullMarked
package dev.holdfast.util;

import org.jspecify.annotations.NullMarked;
