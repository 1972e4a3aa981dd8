/** Makes ZooKeeper's calls as futures, with the settings of a URI, and notes what their answers prove. */
@NullMarked
package dev.holdfast.zookeeper.client;

import org.jspecify.annotations.NullMarked;
