/** What every store must do, as tests of the public API. A store plugs in by extending {@code StoreContract}. */
@NullMarked
package dev.holdfast.testkit.contract;

import org.jspecify.annotations.NullMarked;
