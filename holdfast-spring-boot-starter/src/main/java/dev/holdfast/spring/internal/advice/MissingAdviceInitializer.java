package dev.holdfast.spring.internal.advice;

import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Checks the beans of an application that lacks the annotations' auto-configuration, as a test slice does. Spring Boot
 * runs an initializer whatever is left out.
 */
final class MissingAdviceInitializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final String AUTO_CONFIGURATION =
            "dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration";
    private static final String CURE = "Holdfast's auto-configuration is missing. In a test slice, add"
            + " @AutoConfigureHoldfast to the test. Elsewhere, turn auto-configuration on.";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        context.addBeanFactoryPostProcessor(beans -> {
            if (beans.containsBean(AdviceCheck.BEAN_NAME)) {
                return;
            }
            AdviceCheck check =
                    ConditionEvaluationReport.get(beans).getExclusions().contains(AUTO_CONFIGURATION)
                            ? new AdviceCheck(beans, "The application excludes " + AUTO_CONFIGURATION + ".", true)
                            : new AdviceCheck(beans, CURE, false);
            check.postProcessBeanFactory(beans);
            context.addApplicationListener(new ApplicationListener<ContextRefreshedEvent>() {
                @Override
                public void onApplicationEvent(ContextRefreshedEvent event) {
                    if (event.getApplicationContext().equals(context)) {
                        check.afterSingletonsInstantiated();
                    }
                }

                @Override
                public boolean supportsAsyncExecution() {
                    return false;
                }
            });
        });
    }
}
