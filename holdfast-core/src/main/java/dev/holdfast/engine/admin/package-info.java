/** Lists, inspects and revokes the locks of all clients. */
@NullMarked
package dev.holdfast.engine.admin;

import org.jspecify.annotations.NullMarked;
