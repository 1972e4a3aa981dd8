/** Locks for Spring Integration 6.5 and 7. */
@NullMarked
package dev.holdfast.spring.integration;

import org.jspecify.annotations.NullMarked;
