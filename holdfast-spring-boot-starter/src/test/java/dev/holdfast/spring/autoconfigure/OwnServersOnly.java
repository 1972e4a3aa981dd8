package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import java.util.regex.Pattern;
import org.springframework.beans.DirectFieldAccessor;

/** Even a failing test must not reach a Redis that happens to run on this machine. */
final class OwnServersOnly implements HoldfastBuilderCustomizer {
    private static final Pattern DEFAULT_PORT = Pattern.compile(":2?6379\\b");

    @Override
    public void customize(Holdfast.Builder builder) {
        String uri = (String) new DirectFieldAccessor(builder).getPropertyValue("uri");
        if (DEFAULT_PORT.matcher(uri).find()) {
            throw new AssertionError("The starter fell back to a default address");
        }
    }
}
