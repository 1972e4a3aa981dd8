package dev.holdfast.torture.bed;

import static dev.holdfast.torture.history.Harm.NONE;
import static dev.holdfast.torture.history.Harm.OUTAGE;

import dev.holdfast.testkit.FaultProxy;
import dev.holdfast.testkit.RedisServer;
import dev.holdfast.torture.history.Target;
import java.util.List;

/** One Redis. */
public class StandaloneBed implements Bed {
    private final RedisServer server = RedisServer.start();

    @Override
    public String describe() {
        return RedisKeys.version(server) + ", standalone";
    }

    @Override
    public Network connect() {
        FaultProxy proxy = FaultProxy.before(server);
        return new Network(proxy.uri(), List.of(proxy));
    }

    @Override
    public List<Fault> faults() {
        return List.of(
                new Fault("flush scripts", NONE, blow -> server.command("SCRIPT", "FLUSH")),
                new Fault("flush data", OUTAGE, blow -> {
                    blow.forgets(List.of(Target.values()));
                    server.command("FLUSHALL");
                }),
                new Fault("restart empty", OUTAGE, blow -> {
                    blow.forgets(List.of(Target.values()));
                    server.stop();
                    blow.pause(0, 1000);
                    server.restart();
                }),
                new Fault("freeze server", OUTAGE, blow -> {
                    server.freeze();
                    blow.last();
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
