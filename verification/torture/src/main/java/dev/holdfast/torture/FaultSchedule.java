package dev.holdfast.torture;

import dev.holdfast.torture.deployment.Fault;
import dev.holdfast.torture.history.FaultImpact;
import dev.holdfast.torture.history.Journal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The seeded sequence of rounds. The faults of a round overlap. Of every five rounds, the first two have only harmless
 * faults, under which even the promises about time are judged. Faults are dealt from shuffled decks, so none is rare.
 */
final class FaultSchedule {
    private static final int CYCLE = 5;
    private static final int GENTLE = 2;

    private final Random random;
    private final List<Fault> serverFaults;
    private final List<List<Fault>> clientFaults;
    private final Map<String, List<Integer>> decks = new HashMap<>();
    private int rounds;

    /** One fault of a round. {@code client} is {@link Journal#CONDUCTOR} if it hits the servers. */
    record Entry(Fault fault, int client, int delayMillis, long seed) {}

    /** Every client has the same kinds of fault, in the same order. */
    FaultSchedule(long seed, List<Fault> serverFaults, List<List<Fault>> clientFaults) {
        this.random = new Random(seed);
        this.serverFaults = serverFaults;
        this.clientFaults = clientFaults;
    }

    List<Entry> nextRound() {
        FaultImpact impact = rounds++ % CYCLE < GENTLE ? FaultImpact.NONE : FaultImpact.OUTAGE;
        List<Entry> round = new ArrayList<>();
        if (impact == FaultImpact.NONE || random.nextInt(3) > 0) {
            deal(serverFaults, Journal.CONDUCTOR, impact, round);
        }
        int clients = clientFaults.size();
        int first = random.nextInt(clients);
        // One client is spared the worst, so that somebody is there to take what the others lose.
        int victims = impact == FaultImpact.NONE ? clients : 1 + random.nextInt(clients - 1);
        for (int i = 0; i < victims; i++) {
            int client = (first + i) % clients;
            deal(clientFaults.get(client), client, impact, round);
        }
        return round;
    }

    private void deal(List<Fault> faults, int client, FaultImpact impact, List<Entry> round) {
        List<Fault> fitting =
                faults.stream().filter(fault -> fault.impact() == impact).toList();
        if (fitting.isEmpty()) {
            return;
        }
        List<Integer> deck =
                decks.computeIfAbsent((client == Journal.CONDUCTOR) + " " + impact, key -> new ArrayList<>());
        if (deck.isEmpty()) {
            fitting.forEach(fault -> deck.add(deck.size()));
            Collections.shuffle(deck, random);
        }
        round.add(new Entry(fitting.get(deck.remove(0)), client, random.nextInt(1000), random.nextLong()));
    }
}
