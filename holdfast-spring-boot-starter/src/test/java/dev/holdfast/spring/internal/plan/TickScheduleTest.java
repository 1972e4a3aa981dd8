package dev.holdfast.spring.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.scheduling.support.CronExpression;

class TickScheduleTest {

    @ParameterizedTest
    @CsvSource(textBlock = """
            on time,          0 0 3 * * *,  UTC,           2030-05-02T03:00:00Z,     2030-05-02T03:00:00Z
            hours late,       0 0 3 * * *,  UTC,           2030-05-03T01:00:00Z,     2030-05-02T03:00:00Z
            a little early,   0 0 3 * * *,  UTC,           2030-05-02T02:59:30Z,     2030-05-02T03:00:00Z
            too early,        0 0 3 * * *,  UTC,           2030-05-02T02:58:00Z,     2030-05-01T03:00:00Z
            in a zone,        0 0 3 * * *,  Asia/Kolkata,  2030-05-02T03:00:00Z,     2030-05-01T21:30:00Z
            each second,      * * * * * *,  UTC,           2030-05-02T03:00:07.800Z, 2030-05-02T03:00:07Z
            a second early,   * * * * * *,  UTC,           2030-05-02T03:00:07.999Z, 2030-05-02T03:00:08Z
            after a burst,    * * * * 1 *,  UTC,           2030-05-02T03:00:00Z,     2030-01-31T23:59:59Z
            leap day,         0 0 0 29 2 *, UTC,           2031-05-02T03:00:00Z,     2028-02-29T00:00:00Z
            """)
    void aCronTickIsTheTimeForWhichTheRunWasDue(String when, String cron, ZoneId zone, Instant now, Instant tick) {
        assertThat(TickSchedule.due(List.of(new TickSchedule.Cron(CronExpression.parse(cron), () -> zone)), now))
                .as(when)
                .isEqualTo(tick);
    }

    @ParameterizedTest
    @CsvSource({
        "0 30 * * * *, 2030-03-30T20:00:00Z", "0 30 * * * *, 2030-10-26T20:00:00Z",
        "0 30 2 * * *, 2030-03-28T00:00:00Z", "0 30 2 * * *, 2030-10-24T00:00:00Z"
    })
    void cronTicksFollowSpringThroughAChangeOfSummerTime(String cron, Instant from) {
        ZoneId berlin = ZoneId.of("Europe/Berlin");
        CronExpression expression = CronExpression.parse(cron);
        TickSchedule ticks = new TickSchedule.Cron(expression, () -> berlin);
        ZonedDateTime due = from.atZone(berlin);
        for (int i = 0; i < 8; i++) {
            due = expression.next(due);
            for (int late : new int[] {0, 1, 900}) {
                assertThat(TickSchedule.due(List.of(ticks), due.toInstant().plusSeconds(late)))
                        .isEqualTo(due.toInstant());
            }
        }
    }

    @Test
    void aLateRunAtAFixedRateKeepsItsOwnTick() {
        TickSchedule ticks = new TickSchedule.Rate(1000);

        assertThat(LongStream.of(990, 2400, 2990, 3995, 9100, 9990)
                        .mapToObj(millis -> TickSchedule.due(List.of(ticks), Instant.ofEpochMilli(millis))
                                .toEpochMilli()))
                .containsExactly(0L, 1000L, 2000L, 3000L, 8000L, 9000L);
    }
}
