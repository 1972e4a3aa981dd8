/** The rolling upgrade: clients of a release and of the working tree share a store. Start at {@code RollingUpgrade}. */
package dev.holdfast.upgrade;
