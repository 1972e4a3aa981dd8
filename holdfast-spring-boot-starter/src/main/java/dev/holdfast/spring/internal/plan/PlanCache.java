package dev.holdfast.spring.internal.plan;

import dev.holdfast.ConfigurationException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The plans for one kind of annotation. Asking about a class reads and checks all its methods, once. */
public final class PlanCache<A extends Annotation> {
    private final Class<A> kind;
    private final BiFunction<AnnotatedMethod, List<MergedAnnotation<A>>, MethodPlan> planner;
    private final Map<Class<?>, Map<Method, MethodPlan>> byClass = new ConcurrentHashMap<>();

    public PlanCache(Class<A> kind, BiFunction<AnnotatedMethod, List<MergedAnnotation<A>>, MethodPlan> planner) {
        this.kind = kind;
        this.planner = planner;
    }

    /** Throws {@link ConfigurationException} if the class has an annotation that cannot be honoured. */
    public int countIn(Class<?> type) {
        return of(ClassUtils.getUserClass(type)).size();
    }

    public @Nullable MethodPlan find(Method method, Class<?> target) {
        Class<?> type = ClassUtils.getUserClass(target);
        Map<Method, MethodPlan> plans = of(type);
        return plans.isEmpty() ? null : plans.get(AopUtils.getMostSpecificMethod(method, type));
    }

    /** Not {@code computeIfAbsent}: an expression in {@code @Scheduled} may create beans, and so come back here. */
    private Map<Method, MethodPlan> of(Class<?> type) {
        Map<Method, MethodPlan> known = byClass.get(type);
        if (known != null) {
            return known;
        }
        Map<Method, MethodPlan> read = read(type);
        return Objects.requireNonNullElse(byClass.putIfAbsent(type, read), read);
    }

    private Map<Method, MethodPlan> read(Class<?> type) {
        Map<Method, MethodPlan> plans = new HashMap<>();
        if (!AnnotationUtils.isCandidateClass(type, kind)) {
            return plans;
        }
        for (Method method : methodsOf(type)) {
            List<MergedAnnotation<A>> annotations = new AnnotatedMethod(type, method).annotations(kind);
            if (!annotations.isEmpty()) {
                plans.computeIfAbsent(
                        AopUtils.getMostSpecificMethod(method, type),
                        run -> plan(new AnnotatedMethod(type, run), annotations));
            }
        }
        return plans;
    }

    private MethodPlan plan(AnnotatedMethod annotated, List<MergedAnnotation<A>> annotations) {
        try {
            return planner.apply(annotated, annotations);
        } catch (IllegalArgumentException e) {
            throw new ConfigurationException(
                    "@" + kind.getSimpleName() + " on " + annotated + " cannot work. " + e.getMessage(), e);
        }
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
