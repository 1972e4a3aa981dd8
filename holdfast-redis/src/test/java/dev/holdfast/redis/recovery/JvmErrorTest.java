package dev.holdfast.redis.recovery;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.redis.process.FullHeapProcess;
import dev.holdfast.redis.process.PeriodicTaskProcess;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.testkit.redis.RedisServer;
import io.lettuce.core.protocol.CommandHandler;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever is thrown inside the store, it works again by itself, and no reply reaches the wrong call. */
class JvmErrorTest {
    private static final int NAMES = 600;

    /** Where an {@link OutOfMemoryError} strikes. */
    enum Fault {
        BEFORE_READING,
        HALF_READ,
        BEFORE_WRITING,
        HALF_WRITTEN
    }

    private final AtomicReference<Optional<Fault>> armed = new AtomicReference<>(Optional.empty());

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final ExposedNettyClient network = new ExposedNettyClient(this::rig);

    @ParameterizedTest
    @EnumSource
    void anErrorInAConnectionGivesNoCallTheReplyOfAnother(Fault fault) {
        try (Holdfast client = network.builder(redis.uri(), "").build()) {
            for (int round = 0; round < 3; round++) {
                String prefix = round + ":";
                // Submitted together, so that several calls are in flight when it strikes.
                List<CompletableFuture<Lease>> requests =
                        resultOf(network.ioThread().submit(() -> {
                            armed.set(Optional.of(fault));
                            return IntStream.range(0, NAMES)
                                    .mapToObj(i -> client.getMutex(prefix + i).acquireAsync())
                                    .toList();
                        }));

                requests.forEach(request -> resultOf(request).checkValid());
                for (int i = 0; i < NAMES; i += 50) {
                    assertThat(client.getMutex(prefix + i)
                                    .holder()
                                    .orElseThrow()
                                    .token())
                            .hasValue(requests.get(i).join().token());
                }
                assertThat(armed.get()).isEmpty();
            }
        }
    }

    @Test
    void anIoThreadThatDiesIsReplaced() {
        try (Holdfast client = network.builder(redis.uri(), "").build();
                Lease lease = resultOf(client.getMutex("held").acquireAsync())) {
            // Netty logs what a task throws, and ends the thread if that throws too, as it does on a full heap.
            CompletableFuture<CompletableFuture<Lease>> inFlight = new CompletableFuture<>();
            network.ioThread().execute(() -> {
                inFlight.complete(client.getMutex("asked").acquireAsync());
                throw new Unprintable();
            });
            eventually(() -> assertThat(network.ioThread().isTerminated()).isTrue());

            resultOf(resultOf(inFlight)).close();
            eventually(() -> assertThatCode(() -> lease.extend(ofSeconds(60))).doesNotThrowAnyException());
            eventually(() -> assertThat(redis.info("connected_clients")).isEqualTo("3"));
            assertThat(redis.strings("PUBSUB", "CHANNELS")).hasSize(1);
        }
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("holdfast-lettuce")));
    }

    @Test
    void leasesAreRenewedAgainAfterTheHeapWasFull() throws InterruptedException {
        try (ChildJvm child =
                ChildJvm.of(FullHeapProcess.class).jvmOptions("-Xmx32m").start(redis.uri())) {
            assertThat(child.awaitLine("renewed ")).as(child.transcript()).isEqualTo("renewed all");
            assertThat(child.awaitExit(WAIT_LIMIT)).as(child.transcript()).isZero();
        }
    }

    @Test
    void aPeriodicTaskOutlivesAFailureThatCannotEvenBeLogged() throws InterruptedException {
        try (ChildJvm child =
                ChildJvm.of(PeriodicTaskProcess.class).jvmOptions("-Xmx32m").start()) {
            assertThat(child.awaitLine("series ")).isEqualTo("series goes on");
        }
    }

    private void rig(Channel channel) {
        String lettuce = channel.pipeline().context(CommandHandler.class).name();
        channel.pipeline().addFirst(new ChannelDuplexHandler() {
            @Override
            public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
                ByteBuf bytes = (ByteBuf) message;
                if (isLong(bytes) && strikes(Fault.HALF_WRITTEN)) {
                    var unused = context.write(bytes.slice(0, bytes.readableBytes() / 2));
                    throw new OutOfMemoryError("injected");
                }
                if (isLong(bytes) && strikes(Fault.BEFORE_WRITING)) {
                    ReferenceCountUtil.release(bytes);
                    throw new OutOfMemoryError("injected");
                }
                var unused = context.write(bytes, promise);
            }
        });
        channel.pipeline().addBefore(lettuce, "faults", new ChannelDuplexHandler() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                ByteBuf bytes = (ByteBuf) message;
                if (isLong(bytes) && strikes(Fault.HALF_READ)) {
                    context.fireChannelRead(bytes.slice(0, 100));
                    throw new OutOfMemoryError("injected");
                }
                if (isLong(bytes) && strikes(Fault.BEFORE_READING)) {
                    // The bytes are not lost: they stay in the socket when Netty finds no buffer for them.
                    context.fireExceptionCaught(new OutOfMemoryError("injected"));
                }
                context.fireChannelRead(bytes);
            }
        });
    }

    /** Spares the pings. */
    private static boolean isLong(ByteBuf bytes) {
        return bytes.readableBytes() > 200;
    }

    private boolean strikes(Fault fault) {
        boolean strikes = armed.get().equals(Optional.of(fault));
        if (strikes) {
            armed.set(Optional.empty());
        }
        return strikes;
    }

    private static final class Unprintable extends Error {
        private static final long serialVersionUID = 1L;

        @Override
        public String getMessage() {
            throw new OutOfMemoryError("injected");
        }
    }
}
