package dev.holdfast.torture;

import static dev.holdfast.torture.history.Harm.NONE;
import static dev.holdfast.torture.history.Harm.OUTAGE;

import dev.holdfast.testkit.FaultProxy;
import dev.holdfast.torture.bed.Bed;
import dev.holdfast.torture.bed.Blow;
import dev.holdfast.torture.bed.Fault;
import dev.holdfast.torture.history.Harm;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What can befall one client, whatever the store. */
final class ClientFaults {
    private final Client client;
    private final List<FaultProxy> proxies;

    private ClientFaults(Client client) {
        this.client = client;
        proxies = client.network.proxies();
    }

    static List<Fault> of(Client client, Bed bed) {
        return bed.adapt(new ClientFaults(client).all());
    }

    private List<Fault> all() {
        return List.of(
                new Fault("kill client", OUTAGE, blow -> {
                    client.jvm().kill();
                    client.restart();
                }),
                new Fault("freeze client", OUTAGE, blow -> {
                    client.jvm().freeze();
                    blow.last();
                    client.jvm().thaw();
                }),
                onEveryLink("partition client", OUTAGE, FaultProxy::blackHole),
                onEveryLink("refuse connections", OUTAGE, FaultProxy::refuse),
                onEveryLink("hold requests", OUTAGE, FaultProxy::holdRequests),
                onEveryLink("hold replies", OUTAGE, FaultProxy::holdReplies),
                onEveryLink("silence connections", OUTAGE, FaultProxy::silenceOpenConnections),
                new Fault("partition client from one server", OUTAGE, blow -> {
                    blow.pick(proxies).blackHole();
                    lastAndHeal(blow);
                }),
                new Fault("delay much", OUTAGE, blow -> delay(blow, blow.between(300, 2000))),
                new Fault("delay", NONE, blow -> delay(blow, blow.between(5, 50))),
                onEveryLink("drop wake-ups", NONE, FaultProxy::dropMessages),
                new Fault("drop replies", NONE, this::dropReplies));
    }

    private Fault onEveryLink(String name, Harm harm, Consumer<FaultProxy> damage) {
        return new Fault(name, harm, blow -> {
            proxies.forEach(damage);
            lastAndHeal(blow);
        });
    }

    private void delay(Blow blow, int millis) throws InterruptedException {
        proxies.forEach(proxy -> proxy.addLatency(Duration.ofMillis(millis)));
        lastAndHeal(blow);
    }

    /** Requests run, but their connections end before the replies arrive. */
    private void dropReplies(Blow blow) throws InterruptedException {
        for (int i = 0; i < 5; i++) {
            FaultProxy.Cut how = blow.pick(List.of(FaultProxy.Cut.values()));
            proxies.forEach(FaultProxy::holdReplies);
            blow.pause(30, 70);
            proxies.forEach(proxy -> proxy.cutConnections(how));
            client.network.heal();
            blow.pause(500, 900);
        }
    }

    private void lastAndHeal(Blow blow) throws InterruptedException {
        blow.last();
        client.network.heal();
    }
}
