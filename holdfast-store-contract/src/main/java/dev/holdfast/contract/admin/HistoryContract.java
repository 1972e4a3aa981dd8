package dev.holdfast.contract.admin;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Contention;
import dev.holdfast.Hold;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Store;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The history of holds. A store that is no {@link HistoryStore} must refuse it, and skips the rest. */
public abstract class HistoryContract extends ContractBase {
    private static final Duration HOUR = ofHours(1);
    private static final long MEGABYTE = 1 << 20;

    @Test
    void aStoreThatCannotKeepItSaysSoAtConnectAndToAReader() {
        assumeFalse(keepsHistory());

        assertThatThrownBy(() -> recording("x"))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("cannot keep a history");
        assertThatThrownBy(() -> a.admin().history(name, HOUR, 1))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("HistoryStore");
    }

    @Test
    void aListenerHearsOfEachStartAndEndOnAnyStore() {
        List<Hold> heard = new CopyOnWriteArrayList<>();
        Holdfast audited = clients.connect(builder -> builder.addHoldListener(heard::add));

        Lease lease = take(audited);
        assertBusyFor(audited);
        lease.close();
        audited.close();

        assertThat(heard)
                .filteredOn(hold -> hold.token().isPresent())
                .extracting(Hold::state, hold -> hold.token().getAsLong())
                .containsExactly(tuple(Hold.State.HELD, lease.token()), tuple(Hold.State.RELEASED, lease.token()));
        assertThat(heard).extracting(Hold::state).containsOnlyOnce(Hold.State.NOT_GRANTED);
    }

    @Test
    @Needs(RevocableStore.class)
    void aClientWithoutHistoryReadsHowEachCallEnded() {
        assumeTrue(keepsHistory());
        Holdfast shop = recording("shop|1");
        Lease released = take(shop);
        released.close();
        Lease revoked = take(shop);
        b.admin().revoke(name, revoked.id(), "stuck | 100%\n");
        Lease lost = take(shop, LockOptions.defaults().withMaxHoldTime(ofMillis(50)));
        Lease held = resultOf(shop.getMutex(name).acquireAsync());
        assertBusyFor(shop);

        eventually(() -> assertThat(b.admin().history(name, HOUR, 10).holds())
                .extracting(Hold::state, hold -> hold.token().orElse(0), Hold::lossReason, Hold::explanation)
                .containsExactly(
                        tuple(Hold.State.RELEASED, released.token(), Optional.empty(), Optional.empty()),
                        tuple(
                                Hold.State.REVOKED,
                                revoked.token(),
                                Optional.of(LeaseLoss.Reason.REVOKED),
                                Optional.of("stuck | 100%\n")),
                        tuple(
                                Hold.State.LOST,
                                lost.token(),
                                Optional.of(LeaseLoss.Reason.MAX_HOLD_REACHED),
                                Optional.empty()),
                        tuple(Hold.State.HELD, held.token(), Optional.empty(), Optional.empty()),
                        tuple(Hold.State.NOT_GRANTED, 0L, Optional.empty(), Optional.of("busy"))));

        Hold present = b.admin().history(name, HOUR, 10).holds().get(3);
        assertThat(present.clientName()).isEqualTo("shop|1");
        assertThat(present.thread()).isEqualTo(Thread.currentThread().getName());
        assertThat(present.pid()).isEqualTo(ProcessHandle.current().pid());
        assertThat(Duration.between(
                                holderSeenBy(b, name).since().orElseThrow(),
                                present.granted().orElseThrow())
                        .abs())
                .isLessThan(Waits.PROMPTLY);
        assertThat(b.admin().contention(name, HOUR, 1))
                .extracting(Contention::name, Contention::waits, Contention::notGranted)
                .containsExactly(tuple(name, 5L, 1L));
        held.close();
    }

    @Test
    void theLogIsReadBackwardsInPagesAndStaysWithinItsSize() {
        assumeTrue(keepsHistory());
        HistoryStore log = storeOfA(HistoryStore.class);
        long opened = resultOf(log.openHistory());
        StringBuilder written = new StringBuilder();
        for (int i = 0; i < 100; i++) {
            String text = name + " " + i + " 锁" + "x".repeat(i % 4 == 0 ? 60_000 : 100) + "\n";
            written.append(text);
            assertThat(resultOf(log.appendHistory(text, HOUR.toMillis(), MEGABYTE))
                            .now())
                    .isGreaterThanOrEqualTo(opened);
        }

        HistoryStore.Page page = resultOf(log.readHistory(""));
        assertThat(page.cutAt()).isBetween(opened - 1000, page.now());
        assertThat(page.cursor()).isNotEmpty();
        assertThat(page.olderUntil()).isGreaterThanOrEqualTo(opened);
        String kept = wholeLog(log);
        assertThat((long) kept.getBytes(UTF_8).length).isBetween(MEGABYTE * 8 / 10, MEGABYTE);
        assertThat(written.toString().endsWith(kept))
                .as("the newest texts, in order")
                .isTrue();
    }

    @Test
    void textsThatHaveLapsedAreRemoved() {
        assumeTrue(keepsHistory());
        HistoryStore log = storeOfA(HistoryStore.class);
        resultOf(log.openHistory());
        // The limit pushes out what other tests have left, which lapses later.
        String brief = "brief" + "x".repeat(10_000) + "\n";
        for (int i = 0; i < 3; i++) {
            resultOf(log.appendHistory(brief, 200, 15_000));
        }
        resultOf(log.appendHistory("lasting\n", HOUR.toMillis(), MEGABYTE));

        eventually(() -> {
            resultOf(log.openHistory());
            assertThat(wholeLog(log)).isEqualTo("lasting\n");
        });
    }

    private static String wholeLog(HistoryStore log) {
        HistoryStore.Page page = resultOf(log.readHistory(""));
        StringBuilder text = new StringBuilder(page.text());
        while (!page.cursor().isEmpty()) {
            page = resultOf(log.readHistory(page.cursor()));
            text.insert(0, page.text());
        }
        return text.toString();
    }

    private boolean keepsHistory() {
        return storeOfA(Store.class) instanceof HistoryStore;
    }

    private Holdfast recording(String clientName) {
        String uri = store.uri() + (store.uri().contains("?") ? "&" : "?") + "history=1h";
        return clients.connect(builder -> builder.uri(uri).clientName(clientName));
    }
}
