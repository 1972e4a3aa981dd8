/** Tests of seeing and ending the locks of other clients. */
@NullMarked
package dev.holdfast.contract.admin;

import org.jspecify.annotations.NullMarked;
