package dev.holdfast.spring.internal.plan;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;

/** How a method says that its work has ended. */
public enum ReturnKind {
    /** It returns. */
    BLOCKING,
    /** Its stage completes. */
    STAGE,
    MONO,
    FLUX,
    /** Its Kotlin coroutine ends. */
    SUSPENDING,
    /** The collection of its Kotlin flow ends. The function may be a suspending one. */
    FLOW;

    private static final String FLOW_TYPE = "kotlinx.coroutines.flow.Flow";

    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    /** Reactor and Kotlin may be absent, so their types go by name. */
    static ReturnKind of(AnnotatedMethod annotated) {
        Class<?> type = annotated.returnType().toClass();
        if (annotated.isSuspending() || type.getName().equals(FLOW_TYPE)) {
            return ofCoroutine(annotated, type);
        }
        if (type == CompletionStage.class || type == CompletableFuture.class) {
            return STAGE;
        }
        return switch (type.getName()) {
            case "reactor.core.publisher.Mono" -> MONO;
            case "reactor.core.publisher.Flux", "org.reactivestreams.Publisher" -> FLUX;
            default -> {
                if (endsLater(type) && !(type == Future.class && annotated.isAsync())) {
                    throw new IllegalArgumentException("The lock cannot follow the work of a " + type.getName()
                            + ". Return a CompletableFuture, a Mono or a Flux.");
                }
                yield BLOCKING;
            }
        };
    }

    boolean isReactive() {
        return this != BLOCKING && this != STAGE;
    }

    /** Returns the value by which a skipped call says so, and refuses a method that has none. */
    @Nullable
    Object nothing(AnnotatedMethod annotated) {
        if (this == SUSPENDING) {
            return nothingOfSuspending(annotated);
        }
        if (isReactive()) {
            return null;
        }
        Class<?> value = (this == STAGE ? annotated.returnType().getGeneric() : annotated.returnType()).toClass();
        if (value != void.class && value != Void.class && !EMPTY.containsKey(value)) {
            throw new IllegalArgumentException(
                    "A skipped call has no " + annotated.returnType() + " to return. Return void,"
                            + " an Optional, a Mono, a Flux, or a CompletableFuture of Void or of an Optional.");
        }
        return EMPTY.get(value);
    }

    private static ReturnKind ofCoroutine(AnnotatedMethod annotated, Class<?> type) {
        // Spring's proxies run coroutines through these two.
        require("kotlinx.coroutines.reactor.MonoKt", "org.jetbrains.kotlinx:kotlinx-coroutines-reactor");
        if (annotated.isSuspending()) {
            require("kotlin.reflect.full.KClasses", "org.jetbrains.kotlin:kotlin-reflect");
        }
        if (type.getName().equals(FLOW_TYPE)) {
            return FLOW;
        }
        if (endsLater(type) || type.getName().equals("kotlinx.coroutines.Job")) {
            throw new IllegalArgumentException("The lock cannot follow the work of the " + type.getName()
                    + " that a suspending function returns. Await it in the function.");
        }
        return SUSPENDING;
    }

    private static void require(String className, String library) {
        if (!ClassUtils.isPresent(className, ReturnKind.class.getClassLoader())) {
            throw new IllegalArgumentException(
                    "Its coroutine needs a library that is not on the class path. Add " + library + ".");
        }
    }

    private static @Nullable Object nothingOfSuspending(AnnotatedMethod annotated) {
        Class<?> value = annotated.returnType().toClass();
        // For Kotlin, this is true of a nullable type.
        boolean optional = new MethodParameter(annotated.method(), -1).isOptional();
        if (!optional && !value.getName().equals("kotlin.Unit") && !EMPTY.containsKey(value)) {
            throw new IllegalArgumentException(
                    "A skipped call has no " + value.getName() + " to return. Return Unit, a nullable type or a Flow.");
        }
        return EMPTY.get(value);
    }

    private static boolean endsLater(Class<?> type) {
        return Future.class.isAssignableFrom(type)
                || CompletionStage.class.isAssignableFrom(type)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
    }
}
