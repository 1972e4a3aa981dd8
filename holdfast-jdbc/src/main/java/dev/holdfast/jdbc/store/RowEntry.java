package dev.holdfast.jdbc.store;

import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;

/** A grant or a place in the row of a name. Times are microseconds since 1970. */
final class RowEntry {
    final String id;
    final Share share;
    final Message.Route route;
    /** The token or the ticket. */
    long number;

    long lapses;
    long since;
    int spareTokens;
    String claimant;

    RowEntry(String id, Share share, Message.Route route, String claimant) {
        this.id = id;
        this.share = share;
        this.route = route;
        this.claimant = claimant;
    }

    RowEntry(Request request, Message.Route route, long number, long since) {
        this(request.id(), request.share(), route, request.claimant().encode());
        this.number = number;
        this.since = since;
    }
}
