package dev.holdfast.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PeriodsTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final LocalDate NEW_YEAR = LocalDate.of(2026, 1, 1);
    private static final ZoneId LONDON = ZoneId.of("Europe/London");

    @ParameterizedTest
    @CsvSource({
        "PT1H,  UTC,           2026-03-02T10:59:29Z,      2026-03-02T10:00Z",
        "PT1H,  UTC,           2026-03-02T10:59:30Z,      2026-03-02T11:00Z",
        "PT1M,  UTC,           2026-03-02T10:59:44Z,      2026-03-02T10:59Z",
        "PT1M,  UTC,           2026-03-02T10:59:45Z,      2026-03-02T11:00Z",
        "PT1H,  Asia/Kolkata,  2026-03-02T11:45:00+05:30, 2026-03-02T11:00+05:30",
        "P7D,   UTC,           2026-03-02T11:00:00Z,      2026-02-26T00:00Z",
        "PT1H,  Europe/Paris,  2026-10-25T02:10:00+02:00, 2026-10-25T02:00+02:00",
        "PT1H,  Europe/Paris,  2026-10-25T02:10:00+01:00, 2026-10-25T02:00+01:00",
        "P1D,   America/Havana, 2026-11-01T00:10:00-05:00, 2026-11-01T00:00-04:00",
        "PT40M, Europe/Paris,  2026-03-29T03:05:00+02:00, 2026-03-29T03:00+02:00"
    })
    void aCallBelongsToItsPeriodOrToOneThatIsAboutToStart(
            Duration length, ZoneId zone, OffsetDateTime call, OffsetDateTime start) {
        assertThat(new Periods(length, zone).tickAt(call.toInstant())).isEqualTo(start.toInstant());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 60, 1440})
    void machinesThatAreSecondsApartAgreeAtEveryMinuteThatACrontabCanName(int minutes) {
        Periods periods = new Periods(Duration.ofMinutes(minutes), ZoneOffset.UTC);
        for (int minute = 0; minute < 1440; minute++) {
            Instant due = Instant.parse("2026-03-02T00:00:00Z").plusSeconds(60L * minute);

            assertThat(IntStream.of(-15, -1, 1, 29).mapToObj(due::plusSeconds).map(periods::tickAt))
                    .containsOnly(periods.tickAt(due));
            assertThat(periods.tickAt(due.plus(periods.length()))).isAfter(periods.tickAt(due));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Europe/London", "America/Havana", "America/Santiago", "Australia/Lord_Howe"})
    void aDailyCrontabRunsOnEveryDayOfAYearWithClockChanges(ZoneId zone) {
        Periods periods = new Periods(DAY, zone);
        for (int hour : List.of(0, 1, 2, 12, 22)) {
            assertThat(daily(zone, hour).map(periods::tickAt))
                    .isSorted()
                    .doesNotHaveDuplicates()
                    .hasSize(365);
        }
    }

    @Test
    void theDayThatIsLostWithoutAZoneIsRecognised() {
        Periods utc = new Periods(DAY, ZoneOffset.UTC);

        assertThat(daily(LONDON, 0).map(utc::tickAt).distinct()).hasSize(364);
        assertThat(daily(LONDON, 0).filter(call -> utc.followsClockChange(call, LONDON)))
                .containsExactly(Instant.parse("2026-03-29T23:00:00Z"));
        assertThat(daily(LONDON, 0)).noneMatch(call -> new Periods(DAY, LONDON).followsClockChange(call, LONDON));
    }

    @ParameterizedTest
    @CsvSource({"PT1H, PT169H", "P30D, P37D", "P365D, P365D"})
    void aRunIsRememberedForItsWholePeriod(Duration length, Duration memory) {
        assertThat(new Periods(length, ZoneOffset.UTC).memory()).isEqualTo(memory);
    }

    private static Stream<Instant> daily(ZoneId zone, int hour) {
        return NEW_YEAR.datesUntil(NEW_YEAR.plusYears(1))
                .map(day -> day.atTime(hour, 0).atZone(zone).toInstant());
    }
}
