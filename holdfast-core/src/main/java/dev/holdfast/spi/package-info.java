/** What the engine asks of a store. Internal: it changes between releases. */
@NullMarked
package dev.holdfast.spi;

import org.jspecify.annotations.NullMarked;
