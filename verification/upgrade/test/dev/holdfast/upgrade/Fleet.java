package dev.holdfast.upgrade;

import java.util.ArrayList;
import java.util.List;

/** Starts instances of both versions on one store, and ends them. Only the new ones get the options. */
final class Fleet implements AutoCloseable {
    final Journal journal = new Journal();

    private final Instance.Version release;
    private final Instance.Version present;
    private final String uri;
    private final String options;
    private final List<Instance> started = new ArrayList<>();

    Fleet(Instance.Version release, Instance.Version present, String uri, String options) {
        this.release = release;
        this.present = present;
        this.uri = uri;
        this.options = options;
    }

    boolean keepsHistory() {
        return options.contains("history=");
    }

    Instance startOld() throws InterruptedException {
        return start(release, uri);
    }

    Instance startNew() throws InterruptedException {
        return start(present, options.isEmpty() ? uri : uri + "?" + options);
    }

    private Instance start(Instance.Version version, String address) throws InterruptedException {
        int number = started.size() + 1;
        Instance instance = new Instance(version, number, address, line -> journal.read(version.name(), number, line));
        started.add(instance);
        return instance;
    }

    /** Returns what the instances have logged, for the message of a failure. */
    String logs() {
        StringBuilder text = new StringBuilder();
        for (Instance instance : started) {
            instance.jvm.errorLines().stream()
                    .filter(line -> !line.startsWith("\t") && !line.contains(" INFO "))
                    .forEach(line -> text.append("\n  " + instance.name + "| " + line));
        }
        return text.toString();
    }

    @Override
    public void close() {
        started.forEach(Instance::close);
    }
}
