package dev.holdfast.testkit.net;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** An order to lose the reply to one request that contains {@code text}, and to cut its link. */
record ReplyTrap(String text, Consumer<ProxiedConnection> cut, CompletableFuture<List<String>> fired) {

    void spring(ProxiedConnection link, Frame request) {
        cut.accept(link);
        fired.complete(request.words());
    }
}
