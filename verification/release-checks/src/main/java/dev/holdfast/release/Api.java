package dev.holdfast.release;

import java.util.List;

/** What users may compile against. */
final class Api {
    /** Every public type in these is API. Their subpackages are not. */
    static final List<String> PACKAGES = List.of(
            "dev.holdfast",
            "dev.holdfast.memory",
            "dev.holdfast.redis",
            "dev.holdfast.jdbc",
            "dev.holdfast.kotlin",
            "dev.holdfast.micrometer",
            "dev.holdfast.spring",
            "dev.holdfast.spring.autoconfigure",
            "dev.holdfast.spring.integration",
            "dev.holdfast.spring.test");

    private Api() {}
}
