package dev.holdfast.testkit;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** An order to lose the reply to one request that contains {@code text}, and to cut its link. */
record ReplyTrap(String text, Consumer<Link> cut, CompletableFuture<List<String>> fired) {

    void spring(Link link, Frame request) {
        cut.accept(link);
        fired.complete(request.words());
    }
}
