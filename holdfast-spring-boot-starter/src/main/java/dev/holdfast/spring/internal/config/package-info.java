/** Reads the application's settings, and finds the store that they name. */
@NullMarked
package dev.holdfast.spring.internal.config;

import org.jspecify.annotations.NullMarked;
