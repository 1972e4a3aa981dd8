package dev.holdfast.spring.internal.plan;

import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Knows which methods of a class carry one of our annotations. It reads each class once, and judges nothing. */
public final class AnnotationIndex<A extends Annotation> {
    public static final AnnotationIndex<WithLock> LOCKS = new AnnotationIndex<>(WithLock.class);
    public static final AnnotationIndex<RunOnce> JOBS = new AnnotationIndex<>(RunOnce.class);
    public static final AnnotationIndex<Idempotent> KEYS = new AnnotationIndex<>(Idempotent.class);
    public static final List<AnnotationIndex<?>> ALL = List.of(LOCKS, JOBS, KEYS);

    final Class<A> kind;
    private final ClassValue<Map<Method, Method>> byClass = new ClassValue<>() {
        @Override
        protected Map<Method, Method> computeValue(Class<?> type) {
            return read(type);
        }
    };

    private AnnotationIndex(Class<A> kind) {
        this.kind = kind;
    }

    /** Lists the methods that have any of them. */
    public static List<AnnotatedMethod> annotatedIn(Class<?> type) {
        return ALL.stream()
                .flatMap(index -> index.in(type).keySet().stream())
                .map(method -> new AnnotatedMethod(ClassUtils.getUserClass(type), method))
                .toList();
    }

    /** Maps each annotated method that runs to the nearest declaration of it from which the annotation is seen. */
    public Map<Method, Method> in(Class<?> type) {
        return byClass.get(ClassUtils.getUserClass(type));
    }

    public boolean has(Method method, Class<?> type) {
        Map<Method, Method> annotated = in(type);
        return !annotated.isEmpty() && annotated.containsKey(AopUtils.getMostSpecificMethod(method, type));
    }

    private Map<Method, Method> read(Class<?> type) {
        Map<Method, Method> annotated = new HashMap<>();
        if (AnnotationUtils.isCandidateClass(type, kind)) {
            for (Method method : methodsOf(type)) {
                if (!new AnnotatedMethod(type, method).annotations(kind).isEmpty()) {
                    annotated.putIfAbsent(AopUtils.getMostSpecificMethod(method, type), method);
                }
            }
        }
        return Map.copyOf(annotated);
    }

    /** Nearest first. Interfaces are listed because a parent that does not know one may still implement it. */
    private static List<Method> methodsOf(Class<?> type) {
        try {
            return Stream.concat(Stream.of(type), ClassUtils.getAllInterfacesForClassAsSet(type).stream())
                    .flatMap(declaring -> Stream.of(ReflectionUtils.getAllDeclaredMethods(declaring)))
                    .filter(ReflectionUtils.USER_DECLARED_METHODS::matches)
                    .toList();
        } catch (IllegalStateException absentLibrary) {
            // Its signatures name a class that is not there, so it cannot be proxied by class either.
            return List.of();
        }
    }
}
