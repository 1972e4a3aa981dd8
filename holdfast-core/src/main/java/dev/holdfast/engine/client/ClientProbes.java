package dev.holdfast.engine.client;

import dev.holdfast.LeaseLoss;
import dev.holdfast.LockMode;
import dev.holdfast.engine.history.HistorySettings;
import dev.holdfast.engine.history.RecentWaits;
import dev.holdfast.engine.history.Recorder;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.internal.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that watches one client's calls. The engine sees one probe, and none while nothing watches. */
final class ClientProbes {
    private final ClientContext context;
    private final List<Probe> own = new ArrayList<>();
    private @Nullable Probe meters;
    private volatile @Nullable Recorder recorder;
    private @Nullable RecentWaits recentWaits;

    ClientProbes(ClientContext context) {
        this.context = context;
    }

    /** Sets the one probe of another module. */
    synchronized void attach(Probe probe) {
        meters = probe;
        publish();
    }

    synchronized void add(Probe probe) {
        own.add(probe);
        publish();
    }

    /** Returns the recorder, which the first call starts with these settings. */
    synchronized Recorder recorder(@Nullable HistorySettings settings) {
        Recorder present = recorder;
        if (present == null) {
            present = new Recorder(context, settings);
            recorder = present;
            if (!context.isClosed()) {
                present.start();
                add(present);
            }
        }
        return present;
    }

    synchronized RecentWaits recentWaits() {
        RecentWaits present = recentWaits;
        if (present == null) {
            present = new RecentWaits(context.scheduler);
            recentWaits = present;
            add(present);
        }
        return present;
    }

    void flush() {
        Recorder present = recorder;
        if (present != null) {
            present.flush();
        }
    }

    void close() {
        Recorder present;
        synchronized (this) {
            present = recorder;
        }
        if (present != null) {
            present.close();
        }
    }

    private void publish() {
        context.probe = Stream.concat(own.stream(), Stream.ofNullable(meters))
                .reduce(BothProbes::new)
                .orElse(null);
    }

    private record BothProbes(Probe first, Probe second) implements Probe {
        @Override
        public Watch waitStarted(String name, LockMode mode) {
            return new Both(first.waitStarted(name, mode), second.waitStarted(name, mode));
        }

        @Override
        public Watch waitStarted(String name, LockMode mode, String thread) {
            return new Both(first.waitStarted(name, mode, thread), second.waitStarted(name, mode, thread));
        }

        @Override
        public void releasedByOwnerId(String name, long token) {
            first.releasedByOwnerId(name, token);
            second.releasedByOwnerId(name, token);
        }

        @Override
        public void jobSeen(String name, long lastSuccess) {
            first.jobSeen(name, lastSuccess);
            second.jobSeen(name, lastSuccess);
        }
    }

    private record Both(Probe.Watch first, Probe.Watch second) implements Probe.Watch {
        @Override
        public void waitEnded(Probe.Result result, long nanos, @Nullable Throwable failure) {
            first.waitEnded(result, nanos, failure);
            second.waitEnded(result, nanos, failure);
        }

        @Override
        public void leaseOffered(LeasePart lease) {
            first.leaseOffered(lease);
            second.leaseOffered(lease);
        }

        @Override
        public void leaseBegan() {
            first.leaseBegan();
            second.leaseBegan();
        }

        @Override
        public void renewalEnded(boolean confirmed) {
            first.renewalEnded(confirmed);
            second.renewalEnded(confirmed);
        }

        @Override
        public void leaseEnded(long nanos, LeaseLoss.@Nullable Reason loss) {
            first.leaseEnded(nanos, loss);
            second.leaseEnded(nanos, loss);
        }

        @Override
        public void foundLost() {
            first.foundLost();
            second.foundLost();
        }
    }
}
