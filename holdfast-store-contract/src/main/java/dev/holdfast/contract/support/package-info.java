/** What the tests stand on: the fixture that a store supplies, clients, threads and waits. */
@NullMarked
package dev.holdfast.contract.support;

import org.jspecify.annotations.NullMarked;
