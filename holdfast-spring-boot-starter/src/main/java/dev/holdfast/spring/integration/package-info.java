/** Offers Holdfast's locks through Spring Integration's registry. */
@NullMarked
package dev.holdfast.spring.integration;

import org.jspecify.annotations.NullMarked;
