/**
 * The engine behind every lock, whose parts are in the packages below this one. It is internal, and changes between
 * releases. {@code docs/architecture.md} is its map.
 */
@NullMarked
package dev.holdfast.engine;

import org.jspecify.annotations.NullMarked;
