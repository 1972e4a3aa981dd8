package dev.holdfast.cli.run;

import dev.holdfast.cli.view.ExitCode;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lets a signal end the wait for the lock, and passes it on once the command runs. The JVM keeps QUIT and USR2. */
public final class SignalForwarder {
    private final Thread waiter = Thread.currentThread();
    private @Nullable ChildProcess command;
    private int early;
    private boolean askedToEnd;

    private SignalForwarder() {}

    /** Takes over the signals. Until the command starts, they interrupt the calling thread. */
    public static SignalForwarder install() {
        SignalForwarder signals = new SignalForwarder();
        List.of("TERM", "INT", "HUP", "USR1").forEach(signals::handle);
        return signals;
    }

    /** Returns the exit code for the signal that came before the command could start. */
    public synchronized int exitCode() {
        return ExitCode.SIGNALLED + early;
    }

    synchronized ChildProcess start(Program program, Map<String, String> variables)
            throws IOException, InterruptedException {
        if (early != 0) {
            throw new InterruptedException();
        }
        command = program.start(variables);
        return command;
    }

    synchronized boolean askedToEnd() {
        return askedToEnd;
    }

    synchronized void received(String name, int number) throws IOException {
        if (command == null) {
            early = number;
            waiter.interrupt();
            return;
        }
        askedToEnd |= name.equals("TERM") || name.equals("INT");
        // A terminal has sent its Ctrl-C to the command too, and many programs take a second one as "abort".
        boolean delivered = name.equals("INT") && LinuxProcesses.isInForeground(command.process());
        if (name.equals("TERM")) {
            command.process().destroy();
        } else if (!delivered && command.isAlive()) {
            new ProcessBuilder(
                            "/bin/sh",
                            "-c",
                            "kill -s " + name + " " + command.process().pid())
                    .redirectError(Redirect.DISCARD)
                    .start();
        }
    }

    /** {@code sun.misc.Signal} is the only way, and naming it draws a compiler warning that cannot be suppressed. */
    private void handle(String name) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object signal = signalType.getConstructor(String.class).newInstance(name);
            Object number = signalType.getMethod("getNumber").invoke(signal);
            MethodHandle received = MethodHandles.lookup()
                    .bind(this, "received", MethodType.methodType(void.class, String.class, int.class));
            MethodHandle handler = MethodHandles.dropArguments(
                    MethodHandles.insertArguments(received, 0, name, number), 0, signalType);
            Method install = signalType.getMethod("handle", signalType, handlerType);
            Object earlier =
                    install.invoke(null, signal, MethodHandleProxies.asInterfaceInstance(handlerType, handler));
            if (handlerType.getField("SIG_IGN").get(null).equals(earlier)) {
                // What the caller ignores stays ignored.
                install.invoke(null, signal, earlier);
            }
        } catch (InvocationTargetException e) {
            // This JVM keeps the signal, as under -Xrs. It then ends the wrapper, and the orphan killer stops the
            // command.
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This Java lacks the module jdk.unsupported, which signals need", e);
        }
    }
}
