/** Follows the clients behind the {@code Holdfast} beans through the context's start, stop and close. */
@NullMarked
package dev.holdfast.spring.internal.client;

import org.jspecify.annotations.NullMarked;
