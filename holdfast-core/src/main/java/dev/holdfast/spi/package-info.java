/**
 * The store interface: implement {@link dev.holdfast.spi.Store} and {@link dev.holdfast.spi.StoreProvider} to keep locks
 * somewhere new. The artifact {@code holdfast-store-contract} has the tests that a store must pass.
 *
 * <p><b>It is incubating.</b> It is outside the compatibility promise, and any release may change it.
 */
@NullMarked
package dev.holdfast.spi;

import org.jspecify.annotations.NullMarked;
