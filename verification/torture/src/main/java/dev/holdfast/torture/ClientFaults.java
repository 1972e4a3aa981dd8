package dev.holdfast.torture;

import static dev.holdfast.torture.history.FaultImpact.NONE;
import static dev.holdfast.torture.history.FaultImpact.OUTAGE;

import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.torture.client.MemoryPressure;
import dev.holdfast.torture.deployment.Deployment;
import dev.holdfast.torture.deployment.Fault;
import dev.holdfast.torture.deployment.FaultContext;
import dev.holdfast.torture.history.FaultImpact;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What can befall one client, whatever the store. */
final class ClientFaults {
    /** On a busy machine, the collections in a full heap can keep the client from freeing it for over a minute. */
    private static final Duration FREE_LIMIT = Duration.ofMinutes(3);

    private final ClientHandle client;
    private final List<FaultProxy> proxies;

    private ClientFaults(ClientHandle client) {
        this.client = client;
        proxies = client.network.proxies();
    }

    static List<Fault> of(ClientHandle client, Deployment deployment) {
        return deployment.adapt(new ClientFaults(client).all());
    }

    private List<Fault> all() {
        return List.of(
                new Fault("kill client", OUTAGE, context -> {
                    client.jvm().kill();
                    client.restart();
                }),
                new Fault("freeze client", OUTAGE, context -> {
                    client.jvm().freeze();
                    context.last();
                    client.jvm().thaw();
                }),
                new Fault("fill heap", OUTAGE, this::fillHeap),
                onEveryLink("partition client", OUTAGE, FaultProxy::blackHole),
                onEveryLink("refuse connections", OUTAGE, FaultProxy::refuse),
                onEveryLink("hold requests", OUTAGE, FaultProxy::holdRequests),
                onEveryLink("hold replies", OUTAGE, FaultProxy::holdReplies),
                onEveryLink("silence connections", OUTAGE, FaultProxy::silenceOpenConnections),
                new Fault("partition client from one server", OUTAGE, context -> {
                    context.pick(proxies).blackHole();
                    lastAndHeal(context);
                }),
                new Fault("delay much", OUTAGE, context -> delay(context, context.between(300, 2000))),
                new Fault("delay", NONE, context -> delay(context, context.between(5, 50))),
                onEveryLink("drop wake-ups", NONE, FaultProxy::dropMessages),
                new Fault("drop replies", NONE, this::dropReplies));
    }

    private Fault onEveryLink(String name, FaultImpact impact, Consumer<FaultProxy> damage) {
        return new Fault(name, impact, context -> {
            proxies.forEach(damage);
            lastAndHeal(context);
        });
    }

    private void fillHeap(FaultContext context) throws InterruptedException {
        client.jvm().send(MemoryPressure.ORDER + " " + context.lengthMillis() + " " + context.between(0, 1_000_000));
        client.jvm().awaitLine(MemoryPressure.ANSWER, FREE_LIMIT);
    }

    private void delay(FaultContext context, int millis) throws InterruptedException {
        proxies.forEach(proxy -> proxy.addLatency(Duration.ofMillis(millis)));
        lastAndHeal(context);
    }

    /** Requests run, but their connections end before the replies arrive. */
    private void dropReplies(FaultContext context) throws InterruptedException {
        for (int i = 0; i < 5; i++) {
            FaultProxy.Cut how = context.pick(List.of(FaultProxy.Cut.values()));
            proxies.forEach(FaultProxy::holdReplies);
            context.pause(30, 70);
            proxies.forEach(proxy -> proxy.cutConnections(how));
            client.network.heal();
            context.pause(500, 900);
        }
    }

    private void lastAndHeal(FaultContext context) throws InterruptedException {
        context.last();
        client.network.heal();
    }
}
