package dev.holdfast.spring.elsewhere;

import dev.holdfast.spring.WithLock;

/** A proxy of a subclass in another package cannot override this class's method. */
public class Parent {
    @WithLock(name = "n")
    void sell() {}
}
