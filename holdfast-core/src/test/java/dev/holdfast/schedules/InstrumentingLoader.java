package dev.holdfast.schedules;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Loads Holdfast and its tests afresh, and has the engine call {@link InjectedErrors#before} ahead of each of its calls. */
final class InstrumentingLoader extends ClassLoader {
    private static final Pattern ENGINE =
            Pattern.compile("dev\\.holdfast\\.(engine\\..*|util\\.(Mailbox|Retries|RunningTimer|Futures).*)");

    /**
     * Calls that cannot fail by themselves: those that do nothing on the system's clock, the one that queues a retry,
     * the unboxing of a result that much deeper calls have just returned, and those into users' listeners, which start from a nearly empty stack.
     */
    private static final Pattern SAFE = Pattern.compile(
            ".* -> .*/Scheduler\\.work(Started|Ended)|.* -> .*/Retries\\.add|.*/ThreadLock -> .*/Boolean\\.booleanValue|.*/LossListener -> .*/Consumer\\.accept|.* -> .*/(Election|Partitions)\\$Listener\\..*");

    private final AtomicInteger places = new AtomicInteger();

    InstrumentingLoader() {
        super(InstrumentingLoader.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("dev.holdfast.")) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name);
        }
    }

    private Class<?> define(String name) throws ClassNotFoundException {
        try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
            byte[] code = ENGINE.matcher(name).matches() ? instrument(new ClassReader(in)) : in.readAllBytes();
            return defineClass(name, code, 0, code.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private byte[] instrument(ClassReader reader) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        reader.accept(
                new ClassVisitor(Opcodes.ASM9, writer) {
                    @Override
                    public MethodVisitor visitMethod(
                            int access, String name, String type, String signature, String[] thrown) {
                        return new Calls(
                                reader.getClassName(), super.visitMethod(access, name, type, signature, thrown));
                    }
                },
                0);
        return writer.toByteArray();
    }

    private final class Calls extends MethodVisitor {
        private final String caller;

        Calls(String caller, MethodVisitor next) {
            super(Opcodes.ASM9, next);
            this.caller = caller;
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
            if (!SAFE.matcher(caller + " -> " + owner + "." + name).matches()) {
                mayFail();
            }
            super.visitMethodInsn(opcode, owner, name, type, onInterface);
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
            mayFail();
            super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
        }

        private void mayFail() {
            super.visitLdcInsn(places.getAndIncrement());
            super.visitMethodInsn(
                    Opcodes.INVOKESTATIC, Type.getInternalName(InjectedErrors.class), "before", "(I)V", false);
        }
    }
}
