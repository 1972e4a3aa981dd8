/**
 * Distributed locks whose leases renew themselves. Start at {@link dev.holdfast.Holdfast}.
 *
 * <p>This module has the API, the incubating store interface, and the {@code memory:} store for tests. For Redis, require
 * {@code dev.holdfast.redis}.
 */
@SuppressWarnings("module") // The modules that see the internals are built after this one.
module dev.holdfast {
    requires org.slf4j;
    requires static transitive org.jspecify;

    exports dev.holdfast;
    exports dev.holdfast.memory;
    exports dev.holdfast.spi;
    exports dev.holdfast.engine.client to
            dev.holdfast.jdbc,
            dev.holdfast.redis;
    exports dev.holdfast.internal to
            dev.holdfast.jdbc,
            dev.holdfast.micrometer,
            dev.holdfast.spring;
    exports dev.holdfast.util to
            dev.holdfast.redis,
            dev.holdfast.zookeeper,
            dev.holdfast.jdbc,
            dev.holdfast.micrometer,
            dev.holdfast.spring;

    uses dev.holdfast.Holdfast.Builder;
    uses dev.holdfast.spi.StoreProvider;

    provides dev.holdfast.Holdfast.Builder with
            dev.holdfast.engine.client.ClientBuilder;
    provides dev.holdfast.spi.StoreProvider with
            dev.holdfast.memory.store.MemoryStoreProvider;
}
