package dev.holdfast.upgrade;

import java.io.IOException;
import java.time.Duration;

/** The same application after it has taken up features that the release lacks. */
public final class NewClient extends Client {
    private NewClient(String uri, String name) {
        super(uri, name);
    }

    public static void main(String[] arguments) throws IOException {
        new NewClient(arguments[0], arguments[1]).serve();
    }

    @Override
    Object obey(String verb, String name, String argument) throws Exception {
        return switch (verb) {
            case "close-after" -> {
                lease(name).closeAfter(Duration.parse(argument));
                yield "done";
            }
            case "job-status" -> holdfast.admin().jobs(name, 1).get(0).status();
            case "reopen" -> holdfast.admin().reopenJob(name);
            case "forget" -> holdfast.admin().forgetJob(name);
            case "history" ->
                holdfast.admin().history(name, Duration.ofHours(1), 10).holds().size();
            default -> super.obey(verb, name, argument);
        };
    }
}
