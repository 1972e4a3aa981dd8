/** Locks for the methods of Spring beans: {@link dev.holdfast.spring.WithLock} and {@link dev.holdfast.spring.RunOnce}. */
@NullMarked
package dev.holdfast.spring;

import org.jspecify.annotations.NullMarked;
