package dev.holdfast.spring.internal.config;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code holdfast.*} properties. The texts below are what an IDE shows.
 *
 * @param uri Store that holds the locks, such as redis://host:6379 or memory:. By default, the application's Redis.
 * @param dataSource Name of the DataSource bean whose database holds the locks, in place of a URI. Usually "dataSource".
 * @param clientName Name by which others see this client as a holder. By default, spring.application.name.
 * @param leaseTime How long a lease outlives a dead holder. 30 seconds by default.
 * @param renewalInterval How often a lease is renewed. A third of the lease time by default.
 * @param maxHoldTime Ends every lease that has been held for this long. No limit by default.
 * @param outageLimit How long a call with no time limit rides out an unreachable store. One minute by default.
 * @param breakDeadlocks Whether one thread of a deadlock gets an exception instead of waiting on.
 * @param connectLazily Whether the application starts while the store is unreachable, and connects once it is back.
 * @param maxPendingCalls How many calls may wait at once before further ones are refused. 500,000 by default.
 * @param release Set to "background" for a release that does not wait for the store. "awaited" by default.
 * @param history How long the store keeps a record of each hold, such as 24h. Off by default, and if it is 0.
 * @param historySize Most that the history of all clients may take in the store, in whole megabytes. 32MB by default.
 * @param longHoldWarning Logs one warning, with the holder's stack, for a lease that is held this long. Off by default.
 * @param shutdownGrace How long shutdown waits for locks to be released, once requests and tasks have ended.
 * @param redis Settings of the Redis store.
 * @param fence Settings of the fence in the application's database.
 * @param metrics Settings of the meters.
 * @param web Settings for controllers.
 */
@ConfigurationProperties("holdfast")
public record HoldfastProperties(
        @Nullable String uri,
        @Nullable String dataSource,
        @Nullable String clientName,
        @Nullable Duration leaseTime,
        @Nullable Duration renewalInterval,
        @Nullable Duration maxHoldTime,
        @Nullable Duration outageLimit,
        @DefaultValue("false") boolean breakDeadlocks,
        @DefaultValue("false") boolean connectLazily,
        @Nullable Integer maxPendingCalls,
        @Nullable String release,
        @Nullable Duration history,
        @Nullable DataSize historySize,
        @Nullable Duration longHoldWarning,
        @DefaultValue("10s") Duration shutdownGrace,
        @DefaultValue Redis redis,
        @DefaultValue Fence fence,
        @DefaultValue Metrics metrics,
        @DefaultValue Web web) {

    /** The URI may hold a password. */
    @Override
    public String toString() {
        return "HoldfastProperties";
    }

    /**
     * Applies to any Redis address, and is ignored with another store, so that a test need only set the URI.
     *
     * @param prefix Starts every key and channel. "holdfast:" by default.
     * @param interop Set to "redisson" to share exclusive locks with Redisson.
     * @param timeout How long connecting may take, and how long Redis may be silent. 5 seconds by default.
     * @param replicas How many replicas must confirm a grant or a renewal. None by default.
     * @param handoff Set to "direct" for a release that grants the lock to the next waiter. "claimed" by default.
     * @param sharded Whether a single address is a proxy over shards.
     * @param sslBundle SSL bundle to connect with, in place of the application's. It turns TLS on.
     */
    public record Redis(
            @Nullable String prefix,
            @Nullable String interop,
            @Nullable Duration timeout,
            @Nullable Integer replicas,
            @Nullable String handoff,
            @Nullable Boolean sharded,
            @Nullable String sslBundle) {}

    /**
     * What keeps a holder that has lost its lease from committing over a later one.
     *
     * @param enabled Whether to fence every read-write transaction that runs under a lease.
     * @param exclude Names of the transaction manager beans whose transactions are not to be fenced.
     */
    public record Fence(
            @DefaultValue("false") boolean enabled,
            @DefaultValue List<String> exclude) {}

    /**
     * What is reported to Micrometer.
     *
     * @param enabled Whether to record meters and observations.
     * @param groups Prefixes of lock names that become values of the tag "group". The longest match wins.
     */
    public record Metrics(
            @DefaultValue("true") boolean enabled,
            @DefaultValue List<String> groups) {}

    /**
     * What the callers of a controller are told.
     *
     * @param problemDetails Whether to answer 409 for a busy lock and 503 for an unreachable store, as problem details.
     */
    public record Web(@DefaultValue("false") boolean problemDetails) {}
}
