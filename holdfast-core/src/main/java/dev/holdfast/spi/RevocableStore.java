package dev.holdfast.spi;

import java.util.concurrent.CompletableFuture;

/** A store in which one client can end another's grant. Revocation and release by owner id need it. */
public interface RevocableStore extends InspectableStore {
    /** Like {@link #release}, for someone else's grant. Its client is told, with token zero. */
    CompletableFuture<Boolean> revoke(String name, String id, String reason);

    /** Only tells the client of a grant, through {@link Store.Listener#revoked}. True means that the grant is there. */
    CompletableFuture<Boolean> recall(String name, String id, long token, String reason);
}
