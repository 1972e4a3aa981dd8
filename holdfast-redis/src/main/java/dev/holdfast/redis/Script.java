package dev.holdfast.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.codec.Base16;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Makes calls of {@code locks.lua}. */
final class Script {
    private static final byte[] SOURCE = ("local function loadContended(...)\n" + load("contended.lua") + "end\n"
                    + load("locks.lua"))
            .getBytes(UTF_8);
    private static final byte[] DIGEST = Base16.digest(SOURCE).getBytes(UTF_8);

    private final byte[] counter;
    private final byte[] prefix;
    private final byte[] mode;

    Script(RedisSettings settings, Keys keys) {
        counter = keys.counter().getBytes(UTF_8);
        prefix = settings.prefix().getBytes(UTF_8);
        mode = (settings.redisson() ? "redisson" : "plain").getBytes(UTF_8);
    }

    /** Returns one call for all these operations. Sending the source also caches it, so SCRIPT is never needed. */
    AsyncCommand<String, String, List<Object>> call(List<Operation<?>> operations, boolean withSource) {
        int keyCount = 1;
        for (Operation<?> operation : operations) {
            keyCount += operation.keys().size();
        }
        CommandArgs<String, String> arguments = new CommandArgs<>(StringCodec.UTF8);
        // The counter goes first, so that a proxy that routes by the first key sends every call to one server.
        arguments.add(withSource ? SOURCE : DIGEST).add(keyCount).add(counter);
        operations.forEach(operation -> addAll(arguments, operation.keys()));
        arguments.add(prefix).add(mode);
        operations.forEach(operation -> addAll(arguments, operation.arguments()));
        return new AsyncCommand<>(new Command<>(
                withSource ? CommandType.EVAL : CommandType.EVALSHA,
                new NestedMultiOutput<>(StringCodec.UTF8),
                arguments));
    }

    private static void addAll(CommandArgs<String, String> arguments, List<String> texts) {
        for (String text : texts) {
            arguments.add(text.getBytes(UTF_8));
        }
    }

    private static String load(String name) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
