package dev.holdfast.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoTest {
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @Test
    void everySceneEndsAsPromised() throws InterruptedException {
        assertThat(play(Demo.SCENES)).as("%s", output.toString(UTF_8)).isTrue();
    }

    @Test
    void aWrongOutcomeFailsTheDemo() throws InterruptedException {
        Scene wrong = new Scene() {
            @Override
            public String title() {
                return "Something goes wrong";
            }

            @Override
            public void play(SceneContext context) {
                context.check(context.database().read("tickets") == 1, "one ticket is left");
            }
        };

        assertThat(play(List.of(wrong))).isFalse();
        assertThat(output.toString(UTF_8)).contains("one ticket is left", "1 of 1 scenes FAILED");
    }

    private boolean play(List<Scene> scenes) throws InterruptedException {
        return Demo.play(scenes, new PrintStream(output, true, UTF_8));
    }
}
