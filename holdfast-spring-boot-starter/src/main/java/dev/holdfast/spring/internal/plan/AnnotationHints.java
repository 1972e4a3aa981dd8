package dev.holdfast.spring.internal.plan;

import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.WithLock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;

/** Tells an ahead-of-time build what the annotations reach by reflection, and which resources the stores read. */
final class AnnotationHints implements BeanFactoryInitializationAotProcessor {

    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        return (generation, code) -> {
            RuntimeHints hints = generation.getRuntimeHints();
            hints.resources().registerPattern("dev/holdfast/**/*.lua");
            Set<Class<?>> inKeys = new HashSet<>();
            for (String name : beans.getBeanDefinitionNames()) {
                Class<?> type = beans.getType(name, false);
                if (type != null) {
                    AnnotationIndex.ALL.forEach(kind -> kind.in(type).forEach((method, seen) -> {
                        AnnotatedMethod annotated = new AnnotatedMethod(ClassUtils.getUserClass(type), seen);
                        Stream.of(
                                        method,
                                        AnnotatedMethod.declarationOf(
                                                annotated.annotations(kind.kind).get(0)))
                                .forEach(each -> hints.reflection().registerMethod(each, ExecutableMode.INVOKE));
                        findKeyTypes(annotated, beans, found -> addWithComponents(found, inKeys));
                    }));
                }
            }
            for (Class<?> type : inKeys) {
                Stream.of(type.getMethods())
                        .forEach(method -> hints.reflection().registerMethod(method, ExecutableMode.INVOKE));
                Stream.of(type.getFields()).forEach(hints.reflection()::registerField);
                hints.reflection().registerType(type);
            }
        };
    }

    private static void findKeyTypes(
            AnnotatedMethod annotated, ConfigurableListableBeanFactory beans, Consumer<Class<?>> found) {
        List<MergedAnnotation<?>> keyed = new ArrayList<>(annotated.annotations(WithLock.class));
        keyed.addAll(annotated.annotations(Idempotent.class));
        for (MergedAnnotation<?> annotation : keyed) {
            ExpressionTypes types = new ExpressionTypes(
                    new ParameterVariables(annotated, AnnotatedMethod.declarationOf(annotation)), beans, found);
            Stream.concat(
                            Stream.of(annotation.getStringArray("key")),
                            annotation.getValue("each", String.class).stream())
                    .forEach(text -> {
                        try {
                            String resolved = Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), "");
                            if (!resolved.isEmpty()) {
                                types.of(new SpelExpressionParser()
                                        .parseRaw(resolved)
                                        .getAST());
                            }
                        } catch (ExpressionException | IllegalArgumentException | IllegalStateException e) {
                            // Its placeholders may be set only at run time. If it is wrong, the start-up says so.
                            Stream.of(annotated.method().getParameterTypes()).forEach(found);
                        }
                    });
        }
    }

    /** A record in a key stands for its components. */
    private static void addWithComponents(Class<?> type, Set<Class<?>> types) {
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(ClassUtils.getUserClass(type));
        if (boxed.getCanonicalName() != null && types.add(boxed) && boxed.isRecord()) {
            Stream.of(boxed.getRecordComponents()).forEach(component -> addWithComponents(component.getType(), types));
        }
    }
}
