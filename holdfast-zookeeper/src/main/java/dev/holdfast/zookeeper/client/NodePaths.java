package dev.holdfast.zookeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Where things are under the URI's path. */
public record NodePaths(String root) {
    public static final String FORMAT = "1";

    /** Longer names are hashed, so that a listing of a bucket stays within ZooKeeper's 1 MB for a reply. */
    private static final int MAX_PLAIN = 120;

    private static final String HASHED = "#";

    public String format() {
        return root + "/format";
    }

    public String locks() {
        return root + "/locks";
    }

    public String marks() {
        return root + "/marks";
    }

    public String notices() {
        return root + "/notices";
    }

    public String mail() {
        return root + "/mail";
    }

    public String lock(String name) {
        return locks() + bucketed(name);
    }

    public String mark(String name) {
        return marks() + bucketed(name);
    }

    /** Returns the lock name that a node stands for, or nothing if it has to be read from the node's data. */
    public static Optional<String> nameOf(String node) {
        return node.startsWith(HASHED) ? Optional.empty() : Optional.of(decode(node));
    }

    public static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    public static String leaf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Makes any text a legal name for a node. It leaves no comma, so that commas can separate fields. */
    public static String encode(String text) {
        String encoded = URLEncoder.encode(text, UTF_8).replace("%3A", ":");
        return encoded.startsWith(".") ? "%2E" + encoded.substring(1) : encoded;
    }

    /** Undoes {@link #encode}. What that cannot have written is left as it is. */
    public static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException foreign) {
            return text;
        }
    }

    public static String join(Object... fields) {
        return Stream.of(fields).map(field -> encode(field.toString())).collect(Collectors.joining(","));
    }

    public static List<String> split(String fields) {
        return Stream.of(fields.split(",", -1)).map(NodePaths::decode).toList();
    }

    private static String bucketed(String name) {
        byte[] bytes = name.getBytes(UTF_8);
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        String plain = encode(name);
        return "/" + HexFormat.of().toHexDigits((byte) checksum.getValue()) + "/"
                + (plain.length() <= MAX_PLAIN ? plain : HASHED + sha256(bytes));
    }

    private static String sha256(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
