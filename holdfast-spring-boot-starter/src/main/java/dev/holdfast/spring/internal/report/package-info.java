/** Tells at start-up where the locks are, and what in the application's set-up may not do what it seems to. */
@NullMarked
package dev.holdfast.spring.internal.report;

import org.jspecify.annotations.NullMarked;
