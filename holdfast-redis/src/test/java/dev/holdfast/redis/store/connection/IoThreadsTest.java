package dev.holdfast.redis.store.connection;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.resource.DnsResolvers;
import io.lettuce.core.resource.SocketAddressResolver;
import io.lettuce.core.resource.Transports;
import org.junit.jupiter.api.Test;

class IoThreadsTest {

    /** Lettuce keeps its share if its shutdown times out, as on a connection whose close ran out of memory. */
    @Test
    void closingEndsTheIoThreadThoughLettuceStillCountsOnIt() throws Exception {
        IoThreads threads = new IoThreads(null, SocketAddressResolver.create(DnsResolvers.UNRESOLVED), () -> {});
        var unused = threads.resources().eventLoopGroupProvider().allocate(Transports.eventLoopGroupClass());
        Thread io = threads.ioThread().submit(Thread::currentThread).get();

        threads.close();

        eventually(() -> assertThat(io.isAlive()).isFalse());
    }
}
