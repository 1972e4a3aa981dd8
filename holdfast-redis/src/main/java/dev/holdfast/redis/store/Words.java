package dev.holdfast.redis.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.List;

/**
 * Arguments of a command, ready for the wire. Lettuce's own encoding makes an object and five buffer writes for each,
 * on the one I/O thread, where it was the largest cost of a batch. These are made by the caller and copied in one piece.
 */
final class Words {
    private final int count;
    private final byte[] bytes;

    Words(String... words) {
        StringBuilder text = new StringBuilder(160);
        for (String word : words) {
            text.append('$')
                    .append(utf8Length(word))
                    .append("\r\n")
                    .append(word)
                    .append("\r\n");
        }
        count = words.length;
        bytes = text.toString().getBytes(UTF_8);
    }

    int count() {
        return count;
    }

    /** Returns the first word, which there must be. */
    String first() {
        return new String(firstBytes(), UTF_8);
    }

    /** Returns the cluster slot of the first word. */
    int slot() {
        return SlotHash.getSlot(firstBytes());
    }

    static CommandArgs<String, String> join(List<Words> parts) {
        return new CommandArgs<>(StringCodec.UTF8) {
            @Override
            public int count() {
                int total = 0;
                for (Words part : parts) {
                    total += part.count;
                }
                return total;
            }

            @Override
            public void encode(ByteBuf buffer) {
                for (Words part : parts) {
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

    private static int utf8Length(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (word.charAt(i) >= 0x80) {
                return word.getBytes(UTF_8).length;
            }
        }
        return word.length();
    }
}
