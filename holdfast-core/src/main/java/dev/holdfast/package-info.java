/**
 * Distributed locks whose leases renew themselves. Start at {@link dev.holdfast.Holdfast}.
 *
 * <h2>What holds for every call</h2>
 *
 * <ul>
 *   <li>Every object is thread-safe, except a {@link dev.holdfast.Holdfast.Builder}.
 *   <li>An argument that is null or out of range is an {@link java.lang.IllegalArgumentException}. It is thrown at
 *       once, even by a method that returns a future, and nothing has been changed.
 *   <li>A call that needs the store fails with {@link dev.holdfast.StoreUnavailableException} if the store does not
 *       answer, with {@link dev.holdfast.ConfigurationException} if it refuses this client's commands, and with {@link
 *       java.lang.IllegalStateException} if the client is closed. A method that returns a future fails the future.
 *       Giving up a lock fails in none of these ways.
 *   <li>A call that asks the store but waits for no lock gives each question three seconds, whatever the interrupt
 *       status.
 *   <li>The text of {@code toString()} and of messages is for people, and may change.
 * </ul>
 *
 * <h2>Compatibility</h2>
 *
 * <p>Users implement {@link dev.holdfast.Leasable.Body}, {@link dev.holdfast.Leasable.Action} and {@link
 * dev.holdfast.Election.Listener}. Only Holdfast implements the other interfaces, and later releases may add methods to
 * them. Enums may gain constants, so give a switch over one a default.
 */
@NullMarked
package dev.holdfast;

import org.jspecify.annotations.NullMarked;
