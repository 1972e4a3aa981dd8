package dev.holdfast;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.ObjectInputStream;
import org.junit.jupiter.api.Test;

/** An exception may be written by one release and read by the next, in a session store or a remote call. */
class SerializedLossTest {
    @Test
    void anExceptionThatRelease010WroteIsReadWhole() throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(getClass().getResourceAsStream("lease-lost-0.1.0.ser"))) {
            LeaseLostException read = (LeaseLostException) in.readObject();

            assertThat(read.loss().name()).isEqualTo("order:42");
            assertThat(read.loss().token()).isEqualTo(7);
            assertThat(read.loss().reason()).isEqualTo(LeaseLoss.Reason.REVOKED);
            assertThat(read.loss().explanation()).contains("stuck");
            assertThat(read).hasMessageContaining("order:42");
        }
    }
}
