/** Runs each call of an annotated method under the leases that its plan names. */
@org.jspecify.annotations.NullMarked
package dev.holdfast.spring.internal.advice;
