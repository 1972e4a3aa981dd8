package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.OverridingClassLoader;

/** Transactions, Reactor and Kotlin are optional, so nothing may load their classes unasked. */
class WithoutLibrariesTest {

    @Test
    void theAnnotationsWorkWithoutTransactionsAndReactor() throws Exception {
        Object application = new Hiding()
                .loadClass(Application.class.getName())
                .getConstructor()
                .newInstance();

        assertThat(((Supplier<?>) application).get()).isEqualTo("now later");
    }

    public static class Application implements Supplier<String> {
        @Override
        public String get() {
            try (App app = new App().with(getClass().getClassLoader()).start(Service.class)) {
                Service service = app.bean(Service.class);
                return service.now() + " " + service.later().join();
            }
        }
    }

    static class Service {
        @WithLock(name = "now")
        String now() {
            return CurrentLease.get().name();
        }

        @WithLock(name = "later")
        CompletableFuture<String> later() {
            return CompletableFuture.completedFuture(CurrentLease.get().name());
        }
    }

    /** Loads this package anew, with those libraries out of its sight. */
    private static final class Hiding extends OverridingClassLoader {
        Hiding() {
            super(WithoutLibrariesTest.class.getClassLoader());
        }

        @Override
        protected boolean isEligibleForOverriding(String name) {
            return name.startsWith("dev.holdfast.spring.");
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (Stream.of("org.springframework.transaction.", "reactor.", "org.reactivestreams.", "kotlin")
                    .anyMatch(name::startsWith)) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }
    }
}
