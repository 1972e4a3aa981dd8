package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.Lease;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A unit test calls an annotated method without Spring. */
class CurrentLeaseTest {
    @AutoClose
    private final App app = new App();

    @Test
    void theMethodSeesTheTestsLeaseOnlyForThatCall() throws Exception {
        try (Lease outer = app.takeElsewhere("outer");
                Lease inner = app.takeElsewhere("inner")) {
            assertThat(CurrentLease.callWith(outer, () -> {
                        assertThatExceptionOfType(ArithmeticException.class)
                                .isThrownBy(() -> CurrentLease.runWith(inner, () -> {
                                    assertThat(CurrentLease.get()).isSameAs(inner);
                                    throw new ArithmeticException();
                                }));
                        return CurrentLease.get().token();
                    }))
                    .isEqualTo(outer.token());

            assertThat(inner.isValid()).isTrue();
            assertThatIllegalStateException().isThrownBy(CurrentLease::get).withMessageContaining("runWith");
        }
    }

    @Test
    void aMissingLeaseIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> CurrentLease.runWith(null, () -> {}));
    }
}
