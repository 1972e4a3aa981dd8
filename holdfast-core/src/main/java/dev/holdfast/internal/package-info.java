/** All that Holdfast's other modules may ask of the engine, or give to it, beyond the API. */
@NullMarked
package dev.holdfast.internal;

import org.jspecify.annotations.NullMarked;
