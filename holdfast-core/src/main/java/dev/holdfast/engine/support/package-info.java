/** What all parts of one client share: its link to the store, its callback threads and its errors. */
@NullMarked
package dev.holdfast.engine.support;

import org.jspecify.annotations.NullMarked;
