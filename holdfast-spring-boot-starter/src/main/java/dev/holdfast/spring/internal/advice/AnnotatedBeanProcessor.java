package dev.holdfast.spring.internal.advice;

import dev.holdfast.spring.internal.plan.AnnotationIndex;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.Ordered;

/**
 * Sees each annotated bean just after its proxy is made.
 *
 * <p>A bean in a circular reference gets its proxy early. Spring then passes the bare bean on to the post-processors, and
 * those that register it, as the scheduler's does, would call it unlocked. So this one passes on the proxy instead, and a
 * last one gives Spring back the bare bean, which is what it expects.
 */
public final class AnnotatedBeanProcessor implements SmartInstantiationAwareBeanPostProcessor, Ordered {
    private final ConfigurableListableBeanFactory beans;
    private final AnnotationAdvisors advisors;
    private final AdviceCheck check;
    private final Map<String, Object> earlyProxies = new ConcurrentHashMap<>();

    private final BeanPostProcessor backToBareBean = new BeanPostProcessor() {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (earlyProxies.get(name) != bean) {
                return bean;
            }
            return Objects.requireNonNull(AopProxyUtils.getSingletonTarget(earlyProxies.remove(name)));
        }
    };

    public AnnotatedBeanProcessor(
            ConfigurableListableBeanFactory beans, AnnotationAdvisors advisors, AdviceCheck check) {
        this.beans = beans;
        this.advisors = advisors;
        this.check = check;
    }

    /** Just after the proxy creator. */
    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE + 1;
    }

    @Override
    public boolean postProcessAfterInstantiation(Object bean, String name) {
        if (!name.endsWith(AutowireCapableBeanFactory.ORIGINAL_INSTANCE_SUFFIX)) {
            ContainerCallbacks.refuseAnnotated(beans, name, bean.getClass());
        }
        return true;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        if (isAdvised(bean)) {
            earlyProxies.put(name, bean);
            // Adding it again moves it to the end.
            beans.addBeanPostProcessor(backToBareBean);
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Object early = earlyProxies.get(name);
        Object exposed = bean;
        if (early != null && AopProxyUtils.getSingletonTarget(early) == bean) {
            exposed = early;
        }
        if (exposed instanceof Advised proxy && isAdvised(proxy)) {
            advisors.planAfresh(proxy);
            check.sawAdvised(exposed, name);
        }
        return exposed;
    }

    private static boolean isAdvised(Object bean) {
        return AnnotationIndex.ALL.stream().anyMatch(kind -> PlanInterceptor.on(bean, kind) != null);
    }
}
