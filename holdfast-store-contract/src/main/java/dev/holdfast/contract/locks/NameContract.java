package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.awaitPlace;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.spi.RevocableStore;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any text is a name, and no two texts are the same name. */
public abstract class NameContract extends ContractBase {

    static List<String> oddTexts() {
        return List.of(
                "订单:42",
                "a b",
                "a{b",
                "}x",
                "{}x",
                "{a}",
                "a*",
                "a/../b",
                "a\r\nb\0",
                "%s'\"\\",
                "0",
                "x".repeat(1024),
                "🔒".repeat(1024));
    }

    @ParameterizedTest(name = "[{index}]")
    @MethodSource("oddTexts")
    void anOddNameIsHeldExtendedAndWaitedFor(String odd) throws InterruptedException {
        Lease held = a.getMutex(odd).acquire();
        held.extend(ofSeconds(60));
        assertThat(holderSeenBy(b, odd).token()).hasValue(held.token());

        CompletableFuture<Lease> waiter = b.getMutex(odd).acquireAsync();
        awaitPlace(b.getMutex(odd));
        held.close();
        Lease next = resultWithin(PROMPTLY, waiter);
        assertThat(next.name()).isEqualTo(odd);
        next.close();
    }

    @ParameterizedTest(name = "[{index}]")
    @MethodSource("oddTexts")
    @Needs(RevocableStore.class)
    void anOddNameIsRevoked(String odd) throws InterruptedException {
        Lease lease = b.getMutex(odd).ownedBy("job-7").acquire();

        // Long before the next renewal, so the news must have carried the name intact.
        assertThat(a.getMutex(odd).release("job-7")).isTrue();
        Losses.of(lease).awaitWithin(PROMPTLY, Reason.REVOKED);
    }

    @Test
    void namesThatLookAlikeAreDifferentLocks() {
        List<String> alike = List.of(
                "a",
                "A",
                "a ",
                " a",
                "{a}",
                "a}",
                "{a",
                "a}}",
                "a%7D",
                "a%7d",
                "a\\}",
                "a*",
                "a?",
                "a/",
                "a:",
                "a\0",
                "\u00e9",
                "e\u0301",
                "token",
                "queue:{a}");
        List<Optional<Lease>> leases =
                alike.stream().map(each -> a.getMutex(each).tryAcquire()).toList();

        assertThat(leases).allMatch(Optional::isPresent);
        for (int i = 0; i < alike.size(); i++) {
            assertThat(b.getMutex(alike.get(i)).tryAcquire()).as(alike.get(i)).isEmpty();
            leases.get(i).orElseThrow().close();
        }
    }

    @Test
    void whatIsNoNameIsRefusedAtOnce() {
        assertThatIllegalArgumentException().isThrownBy(() -> a.getLock(" ")).withMessageContaining("blank");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> a.getMutex("x".repeat(1025)))
                .withMessageContaining("1,024");
    }
}
