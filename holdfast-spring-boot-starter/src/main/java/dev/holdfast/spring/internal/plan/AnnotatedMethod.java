package dev.holdfast.spring.internal.plan;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.scheduling.annotation.Async;

/** A method of a bean's class, where annotations may stand. */
public record AnnotatedMethod(Class<?> type, Method method) {

    /** Returns the annotations of the nearest declaration that has any, so that an override replaces its parent's. */
    <A extends Annotation> List<MergedAnnotation<A>> annotations(Class<A> kind) {
        return annotations().stream(kind)
                .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
                .toList();
    }

    static Method declarationOf(MergedAnnotation<?> annotation) {
        return (Method) Objects.requireNonNull(annotation.getSource());
    }

    public boolean hasAnyOf(String... annotationNames) {
        return Stream.of(annotationNames).anyMatch(annotations()::isPresent);
    }

    ResolvableType returnType() {
        return isSuspending()
                ? ResolvableType.forMethodParameter(method, parameterCount(), type)
                        .getGeneric()
                : ResolvableType.forMethodReturnType(method, type);
    }

    boolean isSuspending() {
        return KotlinDetector.isSuspendingFunction(method);
    }

    /** Leaves out the continuation that Kotlin adds to a suspending function. */
    int parameterCount() {
        return method.getParameterCount() - (isSuspending() ? 1 : 0);
    }

    boolean isAsync() {
        return annotations().isPresent(Async.class) || AnnotatedElementUtils.hasAnnotation(type, Async.class);
    }

    /** Refuses a method that would run with no proxy in front of it. */
    void checkInterceptable() {
        int modifiers = method.getModifiers();
        // The methods of a repository or a client interface are final, but they are advised through the interface.
        boolean generated = Proxy.isProxyClass(type);
        String cure = KotlinDetector.isKotlinType(type)
                ? "Make it \"open\", or use the kotlin-spring compiler plugin."
                : "Remove \"final\".";
        refuseIf(Modifier.isPrivate(modifiers), "a private method. Make it public, and call it from another bean.");
        refuseIf(Modifier.isStatic(modifiers), "a static method. Make it an instance method.");
        refuseIf(Modifier.isFinal(type.getModifiers()) && !generated, "a final class. " + cure);
        refuseIf(Modifier.isFinal(modifiers) && !generated, "a final method. " + cure);
        refuseIf(
                !Modifier.isPublic(modifiers)
                        && !Modifier.isProtected(modifiers)
                        && !method.getDeclaringClass().getPackageName().equals(type.getPackageName()),
                "a package-private method of a class in another package. Make it public.");
    }

    @Override
    public String toString() {
        return (Proxy.isProxyClass(type) ? interfaceName() : type.getName()) + "." + method.getName();
    }

    private String interfaceName() {
        return type.getInterfaces()[0].getName();
    }

    private MergedAnnotations annotations() {
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
    }

    private static void refuseIf(boolean condition, String what) {
        if (condition) {
            throw new IllegalArgumentException("A proxy cannot intercept " + what);
        }
    }
}
