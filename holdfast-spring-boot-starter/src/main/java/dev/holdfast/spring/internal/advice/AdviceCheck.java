package dev.holdfast.spring.internal.advice;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.internal.plan.AnnotatedMethod;
import dev.holdfast.spring.internal.plan.AnnotationIndex;
import dev.holdfast.util.Text;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.target.AbstractBeanFactoryBasedTargetSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Refuses an annotated bean that has not got the advice, whatever the reason. It notes each bean that the container
 * makes, ahead of all other post-processors, and judges them once the singletons exist. Later beans are judged at once.
 */
public final class AdviceCheck
        implements BeanFactoryPostProcessor,
                PriorityOrdered,
                SmartInitializingSingleton,
                ApplicationListener<ContextRefreshedEvent> {
    public static final String BEAN_NAME = "holdfastAdviceCheck";

    private static final Logger log = LoggerFactory.getLogger(WithLock.class);
    private static final String CURE = "Spring did not put its proxy around it. That happens to a bean that a"
            + " post-processor needs (inject it there with @Lazy), to a ready-made singleton (define it with @Bean), to an"
            + " aspect or other advice (move the method to another bean), to an object that was wrapped first (make it a"
            + " bean of its own), and in a child context without auto-configuration (import"
            + " HoldfastAnnotationAutoConfiguration there).";

    private final ConfigurableListableBeanFactory beans;
    private final String cure;
    private final boolean onlyWarn;
    /** The class that has the annotations, by the bean's name. A factory bean's own name starts with "&". */
    private final Map<String, Class<?>> annotated = new ConcurrentHashMap<>();

    private final Set<String> advised = ConcurrentHashMap.newKeySet();
    private Set<String> madeBefore = Set.of();

    private final BeanPostProcessor judgeAtOnce = afterInitialization((bean, name) -> judge(keyOf(bean, name), bean));

    public AdviceCheck(ConfigurableListableBeanFactory beans) {
        this(beans, CURE, false);
    }

    AdviceCheck(ConfigurableListableBeanFactory beans, String cure, boolean onlyWarn) {
        this.beans = beans;
        this.cure = cure;
        this.onlyWarn = onlyWarn;
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory factory) {
        madeBefore = Set.of(beans.getSingletonNames());
        beans.addBeanPostProcessor(afterInitialization(this::note));
    }

    /** This comes before the schedulers and the listener containers start. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getSingletonNames()) {
            // Any other singleton that was not noted has taken the place of its definition, as a test's mock does.
            Object bean = beans.getSingleton(name);
            if (bean != null && (madeBefore.contains(name) || !isPostProcessed(name))) {
                note(bean, name);
            }
        }
        for (String key : annotated.keySet()) {
            boolean exists =
                    beans.containsSingleton(BeanFactoryUtils.transformedBeanName(key)) && beans.isSingleton(key);
            judge(key, exists ? beans.getBean(key) : null);
        }
        beans.addBeanPostProcessor(judgeAtOnce);
    }

    /** A child context's event arrives here too. */
    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (event.getApplicationContext() instanceof ConfigurableApplicationContext child
                && !child.containsLocalBean(BEAN_NAME)) {
            AdviceCheck ofChild = new AdviceCheck(child.getBeanFactory());
            ofChild.madeBefore = Set.of(child.getBeanFactory().getSingletonNames());
            ofChild.afterSingletonsInstantiated();
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    void sawAdvised(Object bean, String name) {
        advised.add(keyOf(bean, name));
    }

    private boolean isPostProcessed(String name) {
        return beans.containsBeanDefinition(name)
                && !(beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition
                        && definition.isSynthetic());
    }

    private void note(Object bean, String name) {
        // A test instance is no bean, and a scoped proxy's target is a bean of its own.
        if (name.endsWith(AutowireCapableBeanFactory.ORIGINAL_INSTANCE_SUFFIX)
                || PlanInterceptor.layersOf(bean)
                        .anyMatch(layer -> layer instanceof Advised proxy
                                && proxy.getTargetSource() instanceof AbstractBeanFactoryBasedTargetSource)) {
            return;
        }
        PlanInterceptor.layersOf(bean)
                .map(Object::getClass)
                .filter(type -> !AnnotationIndex.annotatedIn(type).isEmpty())
                .forEach(type -> annotated.put(keyOf(bean, name), type));
    }

    /** Without {@code bean}, which may be a prototype or an inner bean, it goes by what was seen when that was made. */
    private void judge(String key, @Nullable Object bean) {
        Class<?> type = annotated.get(key);
        if (type == null) {
            return;
        }
        // A wrapper that is not Spring's hides the proxy inside it.
        boolean wrapped = advised.contains(key) && (bean == null || bean.getClass() != type);
        for (AnnotationIndex<?> kind : AnnotationIndex.ALL) {
            if (!wrapped
                    && PlanInterceptor.on(bean, kind) == null
                    && !kind.in(type).isEmpty()) {
                Method method = kind.in(type).keySet().iterator().next();
                object(new AnnotatedMethod(ClassUtils.getUserClass(type), method) + " of bean " + Text.quote(key)
                        + " would run without its lock. " + cure);
            }
        }
    }

    private void object(String message) {
        if (!onlyWarn) {
            throw new ConfigurationException(message);
        }
        log.warn("{}", message);
    }

    private static String keyOf(Object bean, String name) {
        return bean instanceof FactoryBean<?> ? BeanFactory.FACTORY_BEAN_PREFIX + name : name;
    }

    private static BeanPostProcessor afterInitialization(BiConsumer<Object, String> action) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                action.accept(bean, name);
                return bean;
            }
        };
    }
}
