package dev.holdfast.spring.internal.plan;

import dev.holdfast.ConfigurationException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;

/** The plans for one kind of annotation. Asking about a class reads and checks all its methods, once. */
public final class PlanCache<A extends Annotation> {
    public final AnnotationIndex<A> index;

    private final BiFunction<AnnotatedMethod, List<MergedAnnotation<A>>, MethodPlan> planner;
    private final Map<Class<?>, Map<Method, MethodPlan>> byClass = new ConcurrentHashMap<>(2);

    public PlanCache(
            AnnotationIndex<A> index, BiFunction<AnnotatedMethod, List<MergedAnnotation<A>>, MethodPlan> planner) {
        this.index = index;
        this.planner = planner;
    }

    /** Returns the plans for one bean, from the settings of this moment, which are those that its scheduler reads. */
    public PlanCache<A> readAfresh(Class<?> type) {
        PlanCache<A> fresh = new PlanCache<>(index, planner);
        var unused = fresh.of(type);
        return fresh;
    }

    public MethodPlan find(Method method, Class<?> type) {
        return Objects.requireNonNull(of(type).get(AopUtils.getMostSpecificMethod(method, type)));
    }

    /** Throws {@link ConfigurationException} if the class has an annotation that cannot be honoured. */
    public Map<Method, MethodPlan> of(Class<?> type) {
        // Not computeIfAbsent: an expression in @Scheduled may create beans, and so come back here.
        Map<Method, MethodPlan> known = byClass.get(type);
        if (known != null) {
            return known;
        }
        Map<Method, MethodPlan> read = new HashMap<>();
        index.in(type).forEach((method, seen) -> read.put(method, plan(ClassUtils.getUserClass(type), method, seen)));
        return Objects.requireNonNullElse(byClass.putIfAbsent(type, read), read);
    }

    private MethodPlan plan(Class<?> type, Method method, Method seen) {
        List<MergedAnnotation<A>> annotations = new AnnotatedMethod(type, seen).annotations(index.kind);
        // The methods of a repository's generated class have lost their generic types.
        AnnotatedMethod annotated = new AnnotatedMethod(
                type, Proxy.isProxyClass(type) ? AnnotatedMethod.declarationOf(annotations.get(0)) : method);
        try {
            return planner.apply(annotated, annotations);
        } catch (IllegalArgumentException e) {
            throw new ConfigurationException(
                    "@" + index.kind.getSimpleName() + " on " + annotated + " cannot work. " + e.getMessage(), e);
        }
    }
}
