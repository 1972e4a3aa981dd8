/** Keeps locks, job marks and wait notices in ZooKeeper's nodes. */
@NullMarked
package dev.holdfast.zookeeper.nodes;

import org.jspecify.annotations.NullMarked;
