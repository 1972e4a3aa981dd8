/** Puts a client together from the engine's parts, and shuts it down in order. */
@NullMarked
package dev.holdfast.engine.client;

import org.jspecify.annotations.NullMarked;
