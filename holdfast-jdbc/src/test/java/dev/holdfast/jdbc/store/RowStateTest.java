package dev.holdfast.jdbc.store;

import static dev.holdfast.testkit.format.VersionOne.SHOP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.spi.Place;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import org.junit.jupiter.api.Test;

class RowStateTest {
    private final RowState state = new RowState("a", LockRow.missing(1000));

    @Test
    void requestsThatHaveLostRacesKeepTheOrderInWhichTheyArrived() {
        ask("holder", 1000);
        ask("late", 1000);
        ask("first", 900);
        ask("second", 900);
        ask("first", 1000);

        assertThat(state.inspect(0, 9).queue()).extracting(Place::id).containsExactly("first", "second", "late");
    }

    private void ask(String id, long arrived) {
        var unused =
                state.acquire(new Request("a", id, 30_000, SHOP, Share.EXCLUSIVE, true), Message.Route.POLL, arrived);
    }
}
