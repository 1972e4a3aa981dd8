/**
 * The tests that every store must pass: extend {@link dev.holdfast.contract.StoreContract} to run them on yours.
 *
 * <p><b>The suite is incubating,</b> like the store interface. It is outside the compatibility promise, and any release
 * may change it or add tests.
 */
@NullMarked
package dev.holdfast.contract;

import org.jspecify.annotations.NullMarked;
