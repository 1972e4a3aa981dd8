/** Loopback ports, test certificates, and a proxy that injects network faults. */
@NullMarked
package dev.holdfast.testkit.net;

import org.jspecify.annotations.NullMarked;
