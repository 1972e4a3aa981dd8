package dev.holdfast.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.holdfast.bench.report.Units;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the figures were measured on. */
final class Environment {
    private static final Pattern LIBRARY = Pattern.compile(
            "(shedlock-core|postgresql|redisson|spring-integration-redis|lettuce-core|netty-transport|curator-recipes|zookeeper)-(\\d.*)\\.jar");

    private Environment() {}

    static String machine() {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return system.getAvailableProcessors() + " cores of " + processor() + ", "
                + Units.number(system.getTotalMemorySize() / Math.pow(2, 30)) + " GiB, " + system.getName();
    }

    /** Reads the jars' names, which cannot disagree with what is run. */
    static String libraries() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> LIBRARY.matcher(new File(entry).getName()))
                .filter(Matcher::matches)
                .map(jar -> jar.group(1) + " " + jar.group(2))
                .sorted()
                .collect(Collectors.joining(", "));
    }

    private static String processor() {
        String architecture = System.getProperty("os.arch");
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("model name"))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst()
                    .orElse(architecture);
        } catch (IOException e) {
            // Only Linux has the file.
            return architecture;
        }
    }
}
