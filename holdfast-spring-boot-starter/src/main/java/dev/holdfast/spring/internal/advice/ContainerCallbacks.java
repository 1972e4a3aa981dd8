package dev.holdfast.spring.internal.advice;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spring.internal.plan.AnnotatedMethod;
import dev.holdfast.spring.internal.plan.AnnotationIndex;
import dev.holdfast.util.Text;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.Aware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.GenericBeanDefinition;
import org.springframework.util.ClassUtils;

/** Refuses an annotation on a method that the container calls on the bare bean. */
final class ContainerCallbacks {
    private static final String MOVE_IT = "Move the work to another bean, or to a listener for an application event.";

    private ContainerCallbacks() {}

    static void refuseAnnotated(ConfigurableListableBeanFactory beans, String name, Class<?> type) {
        for (AnnotatedMethod annotated : AnnotationIndex.annotatedIn(type)) {
            BeanDefinition definition = beans.containsBeanDefinition(name) ? beans.getMergedBeanDefinition(name) : null;
            String why = whyNot(
                    annotated,
                    definition instanceof AbstractBeanDefinition known ? known : new GenericBeanDefinition());
            if (why != null) {
                throw new ConfigurationException("The annotation on " + annotated + " of bean " + Text.quote(name)
                        + " cannot work. Spring calls that method without the proxy, " + why);
            }
        }
    }

    private static @Nullable String whyNot(AnnotatedMethod annotated, AbstractBeanDefinition definition) {
        Method method = annotated.method();
        Class<?> type = annotated.type();
        if (annotated.hasAnyOf(
                        "jakarta.annotation.PostConstruct",
                        "jakarta.annotation.PreDestroy",
                        "javax.annotation.PostConstruct",
                        "javax.annotation.PreDestroy")
                || implementsOne(annotated, InitializingBean.class)
                || (!definition.isPrototype() && implementsOne(annotated, DisposableBean.class))
                || isOneOf(method, definition.getInitMethodNames())) {
            return "as a life-cycle callback. " + MOVE_IT;
        }
        if (!definition.isPrototype() && isOneOf(method, destroyMethods(type, definition))) {
            return "at shutdown. Rename the method, or define the bean with @Bean(destroyMethod = \"\").";
        }
        boolean injects = annotated.hasAnyOf(
                Autowired.class.getName(),
                Value.class.getName(),
                "jakarta.inject.Inject",
                "jakarta.annotation.Resource");
        return injects || implementsOne(annotated, Aware.class) ? "to inject into the bean. " + MOVE_IT : null;
    }

    /** As Spring infers them. */
    private static String @Nullable [] destroyMethods(Class<?> type, AbstractBeanDefinition definition) {
        String[] names = definition.getDestroyMethodNames();
        boolean inferred = names == null
                ? AutoCloseable.class.isAssignableFrom(type)
                : List.of(names).contains(AbstractBeanDefinition.INFER_METHOD);
        if (!inferred) {
            return names;
        }
        return DisposableBean.class.isAssignableFrom(type)
                ? null
                : Stream.of("close", "shutdown")
                        .filter(name -> ClassUtils.hasMethod(type, name))
                        .limit(1)
                        .toArray(String[]::new);
    }

    private static boolean isOneOf(Method method, String @Nullable [] names) {
        return names != null
                && method.getParameterCount() == 0
                && List.of(names).contains(method.getName());
    }

    /** Tells whether it is a method of that interface of Spring's. For a marker, those that Spring derives from it count. */
    private static boolean implementsOne(AnnotatedMethod annotated, Class<?> callbacks) {
        Method method = annotated.method();
        return callbacks.isAssignableFrom(annotated.type())
                && Stream.concat(
                                Stream.of(callbacks),
                                ClassUtils.getAllInterfacesForClassAsSet(annotated.type()).stream())
                        .filter(type -> callbacks.isAssignableFrom(type)
                                && type.getName().startsWith("org.springframework."))
                        .anyMatch(type -> ClassUtils.hasMethod(type, method.getName(), method.getParameterTypes()));
    }
}
