/** The locks that are measured, each used as its own documentation recommends. */
@NullMarked
package dev.holdfast.bench.subject;

import org.jspecify.annotations.NullMarked;
