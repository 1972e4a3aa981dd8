package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.cli.run.WaitingShell;
import dev.holdfast.cli.view.Output;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Map;

/** The entry point of {@code holdfast.jar}. */
public final class Main {
    /** No log noise, no warnings from newer JVMs, and none of the libraries' slow start-up extras. */
    private static final Map<String, String> PROPERTIES = Map.of(
            "org.slf4j.simpleLogger.defaultLogLevel", "off",
            "io.lettuce.core.jfr", "false",
            "io.lettuce.core.epoll", "false",
            "io.netty.transport.noNative", "true",
            "io.netty.noUnsafe", "true",
            "io.netty.leakDetection.level", "disabled",
            // Some JVMs otherwise offer a console even when there is no terminal.
            "jdk.console", "java.base");

    private Main() {}

    /** Runs one subcommand and exits. */
    public static void main(String[] arguments) {
        PROPERTIES.forEach(System.getProperties()::putIfAbsent);
        Output out = new Output(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));
        PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
        int code = new Cli(Invocation.ofThisProcess(arguments), out, err).execute();
        WaitingShell.dismiss();
        System.exit(code);
    }
}
