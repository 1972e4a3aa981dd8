/** Small programs that use Holdfast as an application would. Read {@code Seller} first. */
@NullMarked
package dev.holdfast.demo.app;

import org.jspecify.annotations.NullMarked;
