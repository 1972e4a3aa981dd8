package dev.holdfast.torture.deployment;

import static dev.holdfast.torture.history.FaultImpact.NONE;
import static dev.holdfast.torture.history.FaultImpact.OUTAGE;

import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;

/** One Redis. */
public class StandaloneDeployment implements Deployment {
    private final RedisServer server = RedisServer.start();

    @Override
    public String describe() {
        return RedisKeys.version(server) + ", standalone";
    }

    @Override
    public ClientNetwork connect() {
        FaultProxy proxy = FaultProxy.before(server);
        return new ClientNetwork(proxy.uri(), List.of(proxy));
    }

    @Override
    public List<Fault> faults() {
        return List.of(
                new Fault("flush scripts", NONE, context -> server.command("SCRIPT", "FLUSH")),
                new Fault("flush data", OUTAGE, context -> {
                    context.forgets(List.of(TargetLock.values()));
                    server.command("FLUSHALL");
                }),
                new Fault("restart empty", OUTAGE, context -> {
                    context.forgets(List.of(TargetLock.values()));
                    server.stop();
                    context.pause(0, 1000);
                    server.restart();
                }),
                new Fault("freeze server", OUTAGE, context -> {
                    server.freeze();
                    context.last();
                    server.thaw();
                }));
    }

    @Override
    public List<String> residue() {
        return RedisKeys.residue(server);
    }

    @Override
    public void close() {
        server.close();
    }
}
