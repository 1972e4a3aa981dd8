package dev.holdfast.engine.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestIdsTest {
    private final AtomicLong wallClock = new AtomicLong(1_800_000_000_000L);

    @ParameterizedTest
    @ValueSource(longs = {1001, 86_400_000, -5000})
    void twoCopiesOfOneSnapshotGiveDifferentIds(long millisInSnapshot) {
        RequestIds one = new RequestIds("client", wallClock::get);
        RequestIds other = new RequestIds("client", wallClock::get);
        assertThat(next(one)).isEqualTo(next(other));

        wallClock.addAndGet(millisInSnapshot);

        assertThat(next(one)).doesNotHaveDuplicates().doesNotContainAnyElementsOf(next(other));
    }

    @Test
    void onlyAnIdOfThisClientHasASerialNumber() {
        RequestIds ids = new RequestIds("client", wallClock::get);
        wallClock.addAndGet(2000);
        long serial = ids.nextSerial();

        assertThat(ids.serialOf(ids.idOf(serial))).isPositive().isEqualTo(serial);
        assertThat(List.of("other:1", "client", "client:", "client:x", "")).allMatch(id -> ids.serialOf(id) == 0);
    }

    private static List<String> next(RequestIds ids) {
        return Stream.generate(() -> ids.idOf(ids.nextSerial())).limit(100).toList();
    }
}
