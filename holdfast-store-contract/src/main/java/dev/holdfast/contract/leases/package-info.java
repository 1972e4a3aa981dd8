/** Tests of the life of a lease: its token, renewal, extension and loss. */
@NullMarked
package dev.holdfast.contract.leases;

import org.jspecify.annotations.NullMarked;
