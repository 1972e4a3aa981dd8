package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Hold;
import dev.holdfast.HoldListener;
import dev.holdfast.spring.internal.client.ClientBeans;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Gives the application's {@link HoldListener} beans to every client bean. It is a post-processor only so that it exists
 * before any lock is taken. The events of the start-up wait until all beans exist, so a listener may depend on a bean that
 * uses locks.
 */
final class HoldListenerBeans implements BeanPostProcessor, SmartInitializingSingleton, DisposableBean {
    private final ListableBeanFactory beans;
    private final ClientBeans clients;
    private final int relayed;
    private final CompletableFuture<List<HoldListener>> listeners = new CompletableFuture<>();

    HoldListenerBeans(ListableBeanFactory beans, ClientBeans clients) {
        this.beans = beans;
        this.clients = clients;
        // One each, so that a bean that throws does not keep an event from the others.
        List<HoldListener> relays = IntStream.range(
                        0, beans.getBeanNamesForType(HoldListener.class, true, false).length)
                .<HoldListener>mapToObj(Relay::new)
                .toList();
        clients.watch((name, client) -> relays.forEach(client::addHoldListener));
        relayed = relays.size();
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<HoldListener> all =
                beans.getBeanProvider(HoldListener.class).orderedStream().toList();
        listeners.complete(all);
        // Those whose type did not show before they were made.
        List<HoldListener> late = all.stream().skip(relayed).toList();
        clients.watch((name, client) -> late.forEach(client::addHoldListener));
    }

    @Override
    public void destroy() {
        listeners.complete(List.of());
    }

    /** Stands for the listener that will have this position. */
    private final class Relay implements HoldListener {
        private final int position;

        Relay(int position) {
            this.position = position;
        }

        @Override
        public void onHold(Hold hold) {
            target().ifPresent(listener -> listener.onHold(hold));
        }

        @Override
        public void onDropped(long count) {
            target().ifPresent(listener -> listener.onDropped(count));
        }

        private Optional<HoldListener> target() {
            return listeners.join().stream().skip(position).findFirst();
        }
    }
}
