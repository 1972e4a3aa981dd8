/** What runs in each client JVM: workers that use every primitive, and record what they see. */
@NullMarked
package dev.holdfast.torture.client;

import org.jspecify.annotations.NullMarked;
