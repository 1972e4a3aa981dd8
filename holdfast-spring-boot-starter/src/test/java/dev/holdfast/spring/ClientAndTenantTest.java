package dev.holdfast.spring;

import static dev.holdfast.spring.App.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.Scheduled;

/** Where an annotation's lock lives: on which client, and under which name. */
class ClientAndTenantTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @AutoClose
    private final App app = new App();

    @AutoClose
    private final App archive = new App();

    @Test
    void anAnnotationChoosesAmongSeveralClients() {
        app.context().registerBean("archive", Holdfast.class, () -> archive.holdfast);
        Archivist archivist = app.with("store=archive").start(Archivist.class).bean(Archivist.class);

        archivist.file(() -> assertThat(List.of(archive.isLocked("file"), app.isLocked("file")))
                .containsExactly(true, false));
        assertThat(archivist.sweep(() -> List.of(archive.isLocked("sweep"), app.isLocked("sweep"))))
                .contains(List.of(true, false));
    }

    @Test
    void oneNameOnTwoClientsIsTwoLocks() {
        app.context().registerBean("archive", Holdfast.class, () -> archive.holdfast);
        app.context().registerBean("main", Holdfast.class, () -> app.holdfast, bean -> bean.setPrimary(true));
        app.with("store=archive").start(Archivist.class, Clerk.class);

        app.bean(Clerk.class)
                .file(() -> app.bean(Archivist.class)
                        .file(() -> assertThat(archive.isLocked("file") && app.isLocked("file"))
                                .isTrue()));
    }

    @Test
    void anUnknownClientStopsTheApplication() {
        assertThat(refusal(catchThrowable(() -> app.with("store=archiv").start(Archivist.class))))
                .contains("\"archiv\"", "[holdfast]");
    }

    @Test
    void soDoTwoClientsOnOneMethod() {
        assertThat(refusal(catchThrowable(() -> app.start(TwoClients.class)))).contains("share one client");
    }

    @Test
    void tenantsDoNotShareLocksOrTicks() {
        Shop shop = app.start(Shop.class, Tenants.class).bean(Shop.class);

        try (Lease other = app.takeElsewhere("north:stock:a")) {
            assertThatExceptionOfType(LockTimeoutException.class)
                    .isThrownBy(() -> as("north", () -> shop.order(List.of("a"))));
            assertThat(as("south", () -> shop.order(List.of("a", "b")))).isEqualTo("south:stock:a");
        }
        assertThat(as("north", shop::report)).contains("north:report");
        assertThat(as("south", shop::report)).contains("south:report");
        assertThat(as("south", shop::report)).isEmpty();
    }

    @Test
    void aCustomizerThatFailsStopsTheCall() {
        Shop shop = app.start(Shop.class, Tenants.class).bean(Shop.class);

        assertThatIllegalArgumentException().isThrownBy(shop::report).withMessageContaining("LockNameCustomizer");
    }

    private static <T> T as(String tenant, Supplier<T> call) {
        TENANT.set(tenant);
        try {
            return call.get();
        } finally {
            TENANT.remove();
        }
    }

    static class Archivist {
        @WithLock(name = "file", client = "${store}")
        void file(Runnable work) {
            work.run();
        }

        @RunOnce(name = "sweep", client = "${store}")
        @Scheduled(cron = "0 0 0 29 2 *")
        <T> Optional<T> sweep(Supplier<T> work) {
            return Optional.of(work.get());
        }
    }

    static class Clerk {
        @WithLock(name = "file")
        void file(Runnable work) {
            work.run();
        }
    }

    static class TwoClients {
        @WithLock(name = "a", client = "holdfast")
        @WithLock(name = "b")
        void run() {}
    }

    static class Tenants implements LockNameCustomizer {
        @Override
        public String customize(String name) {
            return TENANT.get() == null ? null : TENANT.get() + ":" + name;
        }
    }

    static class Shop {
        @WithLock(name = "stock", each = "#skus", waitFor = "0s")
        String order(List<String> skus) {
            Lease lease = CurrentLease.get();
            for (String sku : skus) {
                String name = LockNames.of("stock", sku);
                assertThat(lease.token(name)).isEqualTo(lease.token(TENANT.get() + ":" + name));
            }
            return lease.name();
        }

        @RunOnce(name = "report")
        @Scheduled(cron = "0 0 0 29 2 *")
        Optional<String> report() {
            return Optional.of(CurrentLease.get().name());
        }
    }
}
