/** Ties a lease to a coroutine, so that each ends when the other does. */
package dev.holdfast.kotlin.internal;
