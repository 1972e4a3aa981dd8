/** Throw-away ZooKeeper ensembles, whose servers a test can stop and cut off. */
@NullMarked
package dev.holdfast.testkit.zookeeper;

import org.jspecify.annotations.NullMarked;
