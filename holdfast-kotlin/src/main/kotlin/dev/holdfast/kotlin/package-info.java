/** Runs a block of a Kotlin coroutine under a lease. */
package dev.holdfast.kotlin;
