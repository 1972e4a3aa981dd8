/** Names and takes the leases of a call, and shares them with the calls and transactions that re-enter them. */
@org.jspecify.annotations.NullMarked
package dev.holdfast.spring.internal.lease;
