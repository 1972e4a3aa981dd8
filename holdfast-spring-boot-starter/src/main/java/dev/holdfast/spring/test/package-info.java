/** Puts a Spring test's locks in memory. */
@NullMarked
package dev.holdfast.spring.test;

import org.jspecify.annotations.NullMarked;
