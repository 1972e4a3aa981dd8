package dev.holdfast.spi;

import dev.holdfast.ConfigurationException;
import dev.holdfast.util.Text;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A store's address: {@code scheme:[//][[user:]password@]hosts[/path][?name=value&…]}.
 *
 * <p>{@link java.net.URI} does not fit: it refuses most passwords that are pasted in unescaped, and then prints them.
 * Here the credentials are everything up to the last {@code @}, and no message repeats them.
 *
 * <p>A JDBC URL follows its driver's rules. Its scheme has two words, as in {@code jdbc:postgresql}, and only as much of
 * the rest is read as can be shown.
 */
public final class StoreUri {
    private static final Pattern SYNTAX = Pattern.compile(
            "(?<scheme>[A-Za-z][A-Za-z0-9+.-]*):(?://)?(?:(?<credentials>.*)@)?"
                    + "(?<hosts>[^/?]*)(?:/(?<path>[^?]*))?(?:\\?(?<query>.*))?",
            Pattern.DOTALL);
    private static final Pattern JDBC = Pattern.compile("(jdbc:\\w+):([^?]*)(?:\\?(.*))?", Pattern.DOTALL);
    /** Hosts and a database with nothing that could be a credential. */
    private static final Pattern PLAIN_LOCATION =
            Pattern.compile("(?:\\w+:)?//((?:(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d+)?,?)*+)(?:/([\\w.$-]*))?");

    private static final Pattern PARAMETER = Pattern.compile("\\?\\w+=");
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
    private static final Pattern DURATION = Pattern.compile("(\\d{1,6})(ms|s)");

    private static final List<String> CLIENT_PARAMETERS = List.of("release", "history", "historySize");

    private final String scheme;
    private final String user;
    private final String password;
    private final String hosts;
    private final String path;
    private final String jdbcUrl;
    private final Map<String, String> parameters = new LinkedHashMap<>();

    /**
     * Parses a URI.
     *
     * @throws ConfigurationException if it is malformed
     */
    public StoreUri(String text) {
        Matcher jdbc = JDBC.matcher(text.strip());
        if (jdbc.matches()) {
            Matcher location = PLAIN_LOCATION.matcher(jdbc.group(2));
            scheme = jdbc.group(1).toLowerCase(Locale.ROOT);
            user = "";
            password = "";
            hosts = location.matches() ? location.group(1) : "(hidden)";
            path = location.matches() && location.group(2) != null ? location.group(2) : "";
            jdbcUrl = scheme + ":" + jdbc.group(2) + driverQuery(jdbc.group(3) == null ? "" : jdbc.group(3));
            return;
        }
        jdbcUrl = "";
        Matcher parts = SYNTAX.matcher(text.strip());
        if (!parts.matches()) {
            throw malformed("it has no scheme", "Write it as redis://host:6379 or memory:");
        }
        scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
        String credentials = optional(parts, "credentials");
        if (PARAMETER.matcher(credentials).find()) {
            // A wrong guess would send the password to whatever follows the @.
            throw malformed(
                    "an @ follows what looks like a parameter",
                    "Write an @ in a parameter as %40, and a ? in a password as %3F");
        }
        int colon = credentials.indexOf(':');
        user = decode(credentials.substring(0, Math.max(colon, 0)));
        password = decode(credentials.substring(colon + 1));
        hosts = parts.group("hosts");
        path = decode(optional(parts, "path"));
        for (String pair : optional(parts, "query").split("&", -1)) {
            if (!pair.isEmpty()) {
                addParameter(pair);
            }
        }
    }

    /**
     * Returns the error for a URI that is wrong. It does not repeat the URI, which may hold a password. Its cause is a
     * {@link URISyntaxException}, which tells it from a refusal by the store.
     */
    public static ConfigurationException malformed(String cause, String fix) {
        return new ConfigurationException(
                "The store URI is malformed: " + cause + ". " + fix + ".",
                new URISyntaxException("(not shown)", cause));
    }

    /** Returns the scheme, in lower case. */
    public String scheme() {
        return scheme;
    }

    /** Returns the URI without its credentials, and with only those parameters that choose among a server's locks. */
    @Override
    public String toString() {
        String chosen = Stream.of("master", "prefix")
                .filter(parameters::containsKey)
                .map(name -> name + "=" + parameters.get(name))
                .collect(Collectors.joining("&"));
        return scheme + "://" + hosts + (path.isEmpty() ? "" : "/" + path) + (chosen.isEmpty() ? "" : "?" + chosen);
    }

    /** Returns the user's name, which is empty if none was given. */
    public String user() {
        return user;
    }

    /** Returns the password, which is empty if none was given. */
    public String password() {
        return password;
    }

    /** Returns what stands between the credentials and the path. */
    public String hosts() {
        return hosts;
    }

    /** Returns the path without its first slash. */
    public String path() {
        return path;
    }

    /** Returns a JDBC URL without the client's own parameters, or else nothing. It may hold a password. */
    public String jdbcUrl() {
        return jdbcUrl;
    }

    /** Refuses every parameter but these, and those that the client reads for any store. */
    public void allowOnly(List<String> known) {
        for (String name : parameters.keySet()) {
            if (!known.contains(name) && !CLIENT_PARAMETERS.contains(name)) {
                throw malformed(
                        "the parameter " + Text.quote(name) + " is unknown",
                        "The " + scheme + " store takes: "
                                + Stream.concat(known.stream(), CLIENT_PARAMETERS.stream())
                                        .collect(Collectors.joining(", ")));
            }
        }
    }

    /** Returns a parameter's value. */
    public Optional<String> parameter(String name) {
        return Optional.ofNullable(parameters.get(name));
    }

    /** Returns the value of a parameter that must be one of {@code choices}. */
    public Optional<String> choice(String name, String... choices) {
        Optional<String> value = parameter(name);
        if (value.isPresent() && !List.of(choices).contains(value.get())) {
            throw malformed(name + " is " + Text.quote(value.get()), "Use " + String.join(" or ", choices));
        }
        return value;
    }

    /** Returns the value of a parameter that is a positive time, such as {@code 500ms} or {@code 3s}. */
    public Optional<Duration> duration(String name) {
        return parameter(name).map(value -> {
            Matcher parts = DURATION.matcher(value);
            long amount = parts.matches() ? Long.parseLong(parts.group(1)) : 0;
            if (amount == 0) {
                throw malformed(name + " is " + Text.quote(value), "Give a positive time, such as 500ms or 3s");
            }
            return parts.group(2).equals("s") ? Duration.ofSeconds(amount) : Duration.ofMillis(amount);
        });
    }

    /** Notes the parameters of a JDBC URL, and returns the query that is left for its driver. */
    private String driverQuery(String query) {
        StringJoiner rest = new StringJoiner("&", "?", "").setEmptyValue("");
        for (String pair : query.split("&", -1)) {
            String name = pair.replaceFirst("(?s)=.*", "");
            if (CLIENT_PARAMETERS.contains(name) || (scheme.equals("jdbc:datasource") && !pair.isEmpty())) {
                addParameter(pair);
            } else if (!pair.isEmpty()) {
                rest.add(pair);
            }
        }
        return rest.toString();
    }

    private void addParameter(String pair) {
        int equals = pair.indexOf('=');
        if (equals < 0) {
            throw malformed("a parameter has no value", "Write parameters as ?name=value&name=value");
        }
        String name = decode(pair.substring(0, equals));
        if (parameters.put(name, decode(pair.substring(equals + 1))) != null) {
            throw malformed("the parameter " + Text.quote(name) + " is given twice", "Keep one");
        }
    }

    private static String optional(Matcher parts, String group) {
        String value = parts.group(group);
        return value == null ? "" : value;
    }

    /** Undoes percent escapes only, so that a plus or a lone percent sign in a password stays what it is. */
    private static String decode(String text) {
        return ESCAPES.matcher(text)
                .replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), StandardCharsets.UTF_8)));
    }
}
