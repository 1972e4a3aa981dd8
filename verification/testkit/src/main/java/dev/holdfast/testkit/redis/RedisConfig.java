package dev.holdfast.testkit.redis;

import java.util.List;

/** Turns command-line arguments into a configuration file, which carries any text whatever the locale. */
final class RedisConfig {
    private RedisConfig() {}

    /** An argument that starts with {@code --} names a setting, unless it directly follows such a name. */
    static String of(List<String> arguments) {
        StringBuilder file = new StringBuilder();
        boolean valueDue = false;
        for (String argument : arguments) {
            valueDue = !valueDue && argument.startsWith("--");
            file.append(valueDue ? "\n" + argument.substring(2) : " " + quote(argument));
        }
        return file.append('\n').toString();
    }

    private static String quote(String value) {
        return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }
}
