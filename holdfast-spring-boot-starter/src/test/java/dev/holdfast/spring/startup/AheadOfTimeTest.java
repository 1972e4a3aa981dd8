package dev.holdfast.spring.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.aot.test.generate.CompilerFiles;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.test.tools.CompileWithForkedClassLoader;
import org.springframework.core.test.tools.TestCompiler;
import org.springframework.javapoet.ClassName;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.ClassUtils;

/** Spring's ahead-of-time build, on the JVM. */
class AheadOfTimeTest {

    @Test
    void theHintsCoverWhatKeysAndScriptsNeed() throws Exception {
        DefaultGenerationContext generation = newGeneration();
        process(generation);
        RuntimeHints hints = generation.getRuntimeHints();

        assertThat(List.of(
                        ClassUtils.getMethod(Shop.class, "sell", Order.class),
                        ClassUtils.getMethod(Shop.class, "report"),
                        ClassUtils.getMethod(Order.class, "getSeats"),
                        ClassUtils.getMethod(Seat.class, "row"),
                        ClassUtils.getMethod(Row.class, "letter"),
                        ClassUtils.getMethod(Regions.class, "of", Order.class),
                        ClassUtils.getMethod(Math.class, "abs", int.class)))
                .allSatisfy(method -> assertThat(hints.reflection()
                                .getTypeHint(method.getDeclaringClass())
                                .methods())
                        .anyMatch(hint ->
                                hint.getName().equals(method.getName()) && hint.getMode() == ExecutableMode.INVOKE));
        Resource[] scripts =
                new PathMatchingResourcePatternResolver().getResources("classpath*:dev/holdfast/redis/**/*.lua");
        assertThat(scripts).isNotEmpty();
        for (Resource script : scripts) {
            String url = script.getURL().toString();
            assertThat(hints)
                    .matches(RuntimeHintsPredicates.resource()
                            .forResource(url.substring(url.lastIndexOf("dev/holdfast/redis"))));
        }
    }

    @Test
    @CompileWithForkedClassLoader
    @SuppressWarnings("unchecked")
    void theGeneratedApplicationLocks() throws Exception {
        DefaultGenerationContext generation = newGeneration();
        String initializer = process(generation);
        generation.writeGeneratedContent();

        TestCompiler.forSystem()
                .with(CompilerFiles.from((InMemoryGeneratedFiles) generation.getGeneratedFiles()))
                .compile(compiled -> {
                    try (GenericApplicationContext context = new GenericApplicationContext()) {
                        TestPropertyValues.of("set-at-run-time=seat").applyTo(context);
                        compiled.getInstance(ApplicationContextInitializer.class, initializer)
                                .initialize(context);
                        context.refresh();
                        Shop shop = context.getBean(Shop.class);

                        assertThat(shop.sell(new Order())).isEqualTo("seat:eu:1:F:7");
                        assertThat(List.of(shop.report(), shop.report()))
                                .containsExactly(Optional.of("report"), Optional.empty());
                    }
                });
    }

    /** By reflection, since the class of the name generator differs between versions of Spring. */
    private static DefaultGenerationContext newGeneration() throws ReflectiveOperationException {
        Constructor<?> constructor = Stream.of(DefaultGenerationContext.class.getConstructors())
                .filter(each -> each.getParameterCount() == 2)
                .findAny()
                .orElseThrow();
        Object names = constructor
                .getParameterTypes()[0]
                .getConstructor(ClassName.class)
                .newInstance(ClassName.get("com.example", "Shop"));
        return (DefaultGenerationContext) constructor.newInstance(names, new InMemoryGeneratedFiles());
    }

    private static String process(DefaultGenerationContext generation) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.registerBean("regions", Regions.class);
            context.register(Shop.class, Client.class, HoldfastAnnotationAutoConfiguration.class);
            return new ApplicationContextAotGenerator()
                    .processAheadOfTime(context, generation)
                    .reflectionName();
        }
    }

    public record Row(String letter) {}

    public record Seat(Row row, int number) {}

    public static class Order {
        public List<Seat> getSeats() {
            return List.of(new Seat(new Row("F"), 7));
        }
    }

    public static class Regions {
        public String of(Order order) {
            return "eu";
        }
    }

    public static class Shop {
        @WithLock(
                name = "${set-at-run-time}",
                key = {"@regions.of(#order)", "T(Math).abs(-1)"},
                each = "#order.seats")
        public String sell(Order order) {
            return CurrentLease.get().name();
        }

        @RunOnce(name = "report")
        @Scheduled(cron = "0 0 0 29 2 *")
        public Optional<String> report() {
            return Optional.of(CurrentLease.get().name());
        }
    }

    public static class Client {
        @Bean
        public Holdfast holdfast() {
            return Holdfast.connect("memory:" + UUID.randomUUID());
        }
    }
}
