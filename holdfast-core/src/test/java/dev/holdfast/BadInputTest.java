package dev.holdfast;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BadInputTest {
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    @AutoClose
    private final Holdfast holdfast = Holdfast.connect("memory:bad-input");

    @Test
    void names() {
        refused(() -> holdfast.getLock(null), "null", "1,024");
        refused(() -> holdfast.getMutex(" \t"), "blank");
        refused(() -> holdfast.getLock("x".repeat(1025)), "1025", "1,024", "Shorten");
        refused(() -> holdfast.getLock("😀".substring(0, 1)), "surrogate");
        refused(() -> holdfast.getMutex("a").ownedBy(""), "owner id", "blank");
        refused(() -> holdfast.getMutex("a").release(null), "owner id", "null");

        assertThat(holdfast.getMutex("😀".repeat(1024)).tryAcquire()).isPresent();
    }

    @Test
    void leaseTimes() {
        refused(() -> Holdfast.builder().leaseTime(Duration.ofMillis(499)), "too short", "499 ms", "500 ms");
        refused(() -> Holdfast.builder().leaseTime(FOREVER), "too long", "365 days");
        refused(() -> LockOptions.defaults().withLeaseTime(Duration.ofSeconds(-1)), "too short");
        refused(() -> LockOptions.defaults().withFixedLease(Duration.ofMillis(49)), "50 ms");
        refused(() -> LockOptions.defaults().withMaxHoldTime(FOREVER), "too long");
        refused(() -> holdfast.getLock("a").lock(-1, SECONDS), "-1", "renews itself");
        refused(() -> holdfast.getLock("a").tryLock(0, Long.MAX_VALUE, DAYS), "too long");

        assertThat(holdfast.getLock("a").isLocked()).isFalse();
    }

    @Test
    void waits() throws InterruptedException {
        refused(() -> holdfast.getMutex("a").acquire(null), "wait", "null");
        refused(() -> holdfast.getMutex("a").tryAcquire(FOREVER), "too long");

        assertThat(holdfast.getMutex("b").tryAcquire(Duration.ofSeconds(-1))).isPresent();
        assertThat(holdfast.getLock("c").tryLock(Long.MAX_VALUE, DAYS)).isTrue();
    }

    @Test
    void aRenewalIntervalMustLeaveTimeToRetry() {
        Holdfast.Builder builder = Holdfast.builder().uri("memory:").renewalInterval(Duration.ofSeconds(20));

        assertThatThrownBy(builder::build)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("20 s", "30 s", "half");
    }

    @Test
    void uris() {
        misconfigured(null, "No store URI");
        misconfigured("localhost", "no scheme");
        misconfigured("redis://localhost", "holdfast-redis");
        misconfigured("memory:?clok=manual", "\"clok\"", "clock");
        misconfigured("memory:?clock=fast", "real or manual");
        misconfigured("memory:bad-input?clock=manual", "another clock");
    }

    private static void refused(ThrowingCallable call, String... words) {
        assertThatThrownBy(call).isInstanceOf(IllegalArgumentException.class).hasMessageContainingAll(words);
    }

    private static void misconfigured(String uri, String... words) {
        assertThatThrownBy(() -> Holdfast.connect(uri))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(words);
    }
}
