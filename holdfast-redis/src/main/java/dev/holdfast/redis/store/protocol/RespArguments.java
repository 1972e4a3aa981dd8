package dev.holdfast.redis.store.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.List;

/**
 * Arguments of a command, ready for the wire. Lettuce's own encoding makes an object and five buffer writes for each,
 * on the one I/O thread, where it was the largest cost of a batch. These are made by the caller and copied in one piece.
 */
public final class RespArguments {
    private final int count;
    private final byte[] bytes;

    public RespArguments(String... words) {
        count = words.length;
        byte[][] encoded = new byte[count][];
        int size = 0;
        for (int i = 0; i < count; i++) {
            encoded[i] = words[i].getBytes(UTF_8);
            size += digitsOf(encoded[i].length) + encoded[i].length + 5;
        }
        bytes = new byte[size];
        int at = 0;
        for (byte[] word : encoded) {
            at = write(word, at);
        }
    }

    int count() {
        return count;
    }

    /** Returns the first word, which there must be. */
    String first() {
        return new String(firstBytes(), UTF_8);
    }

    /** Returns the cluster slot of the first word. */
    public int slot() {
        return SlotHash.getSlot(firstBytes());
    }

    /** Returns a command with all these arguments, whose reply is read as a nested list. */
    public static AsyncCommand<String, String, List<Object>> command(CommandType type, List<RespArguments> arguments) {
        return new AsyncCommand<>(new Command<>(type, new NestedMultiOutput<>(StringCodec.UTF8), join(arguments)));
    }

    private static CommandArgs<String, String> join(List<RespArguments> parts) {
        return new CommandArgs<>(StringCodec.UTF8) {
            @Override
            public int count() {
                int total = 0;
                for (RespArguments part : parts) {
                    total += part.count;
                }
                return total;
            }

            @Override
            public void encode(ByteBuf buffer) {
                for (RespArguments part : parts) {
                    buffer.writeBytes(part.bytes);
                }
            }
        };
    }

    private byte[] firstBytes() {
        int length = 0;
        int at = 1;
        while (bytes[at] != '\r') {
            length = length * 10 + bytes[at++] - '0';
        }
        return Arrays.copyOfRange(bytes, at + 2, at + 2 + length);
    }

    /** Writes {@code $<length>} and the word, each on a line, and returns where the next word goes. */
    private int write(byte[] word, int start) {
        bytes[start] = '$';
        int lineEnd = start + 1 + digitsOf(word.length);
        for (int at = lineEnd - 1, rest = word.length; at > start; at--, rest /= 10) {
            bytes[at] = (byte) ('0' + rest % 10);
        }
        System.arraycopy(word, 0, bytes, endLine(lineEnd), word.length);
        return endLine(lineEnd + 2 + word.length);
    }

    private int endLine(int at) {
        bytes[at] = '\r';
        bytes[at + 1] = '\n';
        return at + 2;
    }

    private static int digitsOf(int number) {
        return number < 10 ? 1 : 1 + digitsOf(number / 10);
    }
}
