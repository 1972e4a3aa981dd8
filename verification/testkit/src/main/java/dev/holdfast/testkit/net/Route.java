package dev.holdfast.testkit.net;

import java.util.function.UnaryOperator;

/** Where a proxy leads, whether it leaves the bytes unparsed, and how it changes replies. */
record Route(int serverPort, boolean opaque, UnaryOperator<String> rewrite) {}
