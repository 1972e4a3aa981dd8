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
import org.springframework.core.ReactiveAdapterRegistry;

/** How a method says that its work has ended. */
public enum ReturnKind {
    /** It returns. */
    BLOCKING,
    /** Its stage completes. */
    STAGE,
    MONO,
    FLUX;

    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    /** Reactor may be absent, so its types go by name. */
    static ReturnKind of(AnnotatedMethod annotated) {
        Class<?> type = annotated.returnType().toClass();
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
        return this == MONO || this == FLUX;
    }

    /** Returns the value by which a skipped call says so, and refuses a method that has none. */
    @Nullable
    Object nothing(AnnotatedMethod annotated) {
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

    private static boolean endsLater(Class<?> type) {
        return Future.class.isAssignableFrom(type)
                || CompletionStage.class.isAssignableFrom(type)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
    }
}
