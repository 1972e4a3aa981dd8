/** The {@code Holdfast} bean, and what Actuator shows of it. The same classes serve Boot 3.5 and Boot 4. */
@NullMarked
package dev.holdfast.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
