/** Reads and checks each annotation once, into a plan that names the leases of a call. */
@org.jspecify.annotations.NullMarked
package dev.holdfast.spring.internal.plan;
