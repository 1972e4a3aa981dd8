/** Adds Holdfast's beans to a Spring Boot application. */
@NullMarked
package dev.holdfast.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
