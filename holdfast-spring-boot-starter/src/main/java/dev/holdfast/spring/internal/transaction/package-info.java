/** Keeps a lease until the transactions that depend on it have ended, and checks it before they commit. */
@org.jspecify.annotations.NullMarked
package dev.holdfast.spring.internal.transaction;
