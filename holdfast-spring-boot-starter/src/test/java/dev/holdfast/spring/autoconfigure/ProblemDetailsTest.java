package dev.holdfast.spring.autoconfigure;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DeadlockException;
import dev.holdfast.Holdfast;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.WithLock;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpStatus;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.http.server.reactive.MockServerHttpResponse;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.mock.web.MockServletConfig;
import org.springframework.util.function.ThrowingFunction;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.reactive.config.EnableWebFlux;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import reactor.core.publisher.Mono;

class ProblemDetailsTest {
    private static final String ON = "holdfast.web.problem-details=true";

    @ParameterizedTest
    @ValueSource(strings = {"MVC", "WebFlux"})
    void aBusyLockIs409AndAnOutageIs503(String stack) {
        serve(stack, ON, (store, http) -> {
            assertThat(http.apply("/sell")).startsWith("200").endsWith("sold");

            store.holdElsewhere("secret-name");
            for (String path : List.of("/sell", "/joined", "/deadlock")) {
                assertThat(http.apply(path))
                        .startsWith("409 application/problem+json")
                        .contains("\"status\":409", "\"title\":\"Conflict\"")
                        .doesNotContain("elsewhere", "secret-name");
            }

            store.setReachable(false);
            assertThat(http.apply("/sell"))
                    .startsWith("503 application/problem+json")
                    .contains("\"status\":503")
                    .doesNotContain("cut the link", "secret-name");
        });
    }

    @Test
    void aDuplicateIs409() {
        serve("MVC", ON, (store, http) -> {
            assertThat(http.apply("/pay")).startsWith("200");
            assertThat(http.apply("/pay")).startsWith("409").contains("already").doesNotContain("secret-name");
        });
    }

    @Test
    void theErrorOfAMonoIsMappedToo() {
        serve("WebFlux", ON, (store, http) -> {
            store.holdElsewhere("secret-name");

            assertThat(http.apply("/mono")).startsWith("409 application/problem+json");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"MVC", "WebFlux"})
    void aStatusThatTheControllerChoseStands(String stack) {
        serve(stack, ON, (store, http) -> assertThat(http.apply("/chosen")).startsWith("429"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"MVC", "WebFlux"})
    void itIsOffByDefault(String stack) {
        serve(stack, "unrelated=true", (store, http) -> {
            store.holdElsewhere("secret-name");

            assertThat(http.apply("/sell")).startsWith("500").endsWith("caught");
        });
    }

    /** Gives the test a function from a path to the response's status, type and body. */
    private static void serve(String stack, String property, BiConsumer<MemoryControl, Function<String, String>> test) {
        var runner = stack.equals("MVC")
                ? new WebApplicationContextRunner().withUserConfiguration(Mvc.class)
                : new ReactiveWebApplicationContextRunner().withUserConfiguration(WebFlux.class);
        runner.withConfiguration(Runners.allOfTheStarter())
                .withPropertyValues("holdfast.uri=memory:", property)
                .withUserConfiguration(Shop.class, CatchAll.class)
                .run(context -> {
                    ApplicationContext source = context.getSourceApplicationContext();
                    ThrowingFunction<String, String> http =
                            path -> source instanceof WebApplicationContext web ? mvc(web, path) : flux(source, path);
                    test.accept(MemoryControl.of(source.getBean(Holdfast.class)), http);
                });
    }

    private static String mvc(WebApplicationContext context, String path) throws Exception {
        DispatcherServlet servlet = new DispatcherServlet(context);
        servlet.init(new MockServletConfig(context.getServletContext()));
        MockHttpServletResponse response = new MockHttpServletResponse();
        servlet.service(new MockHttpServletRequest("GET", path), response);
        return response.getStatus() + " " + response.getContentType() + " " + response.getContentAsString();
    }

    private static String flux(ApplicationContext context, String path) {
        MockServerHttpResponse response = new MockServerHttpResponse();
        WebHttpHandlerBuilder.applicationContext(context)
                .build()
                .handle(MockServerHttpRequest.get(path).build(), response)
                .block();
        return requireNonNullElse(response.getStatusCode(), HttpStatus.OK).value() + " "
                + response.getHeaders().getContentType() + " "
                + response.getBodyAsString().onErrorReturn("").block();
    }

    @EnableWebMvc
    static class Mvc {}

    @EnableWebFlux
    static class WebFlux {}

    @RestController
    static class Shop {
        @GetMapping("/sell")
        @WithLock(name = "secret-name", waitFor = "0s")
        public String sell() {
            return "sold";
        }

        @GetMapping("/pay")
        @Idempotent(name = "secret-name", key = "42")
        public String pay() {
            return "paid";
        }

        @GetMapping("/mono")
        @WithLock(name = "secret-name", waitFor = "0s")
        public Mono<String> mono() {
            return Mono.just("sold");
        }

        @GetMapping("/joined")
        public String joined() {
            throw new CompletionException(busy());
        }

        @GetMapping("/deadlock")
        public String deadlock() {
            throw new DeadlockException("A thread elsewhere holds secret-name");
        }

        @GetMapping("/chosen")
        public String chosen() {
            throw new ResponseStatusException(HttpStatus.TOO_MANY_REQUESTS, null, busy());
        }

        private static LockTimeoutException busy() {
            return new LockTimeoutException("Held elsewhere", "secret-name", null);
        }
    }

    /** Most applications have one, and it must not take the place of the mapping. */
    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler(RuntimeException.class)
        @ResponseStatus(HttpStatus.INTERNAL_SERVER_ERROR)
        String caught() {
            return "caught";
        }
    }
}
