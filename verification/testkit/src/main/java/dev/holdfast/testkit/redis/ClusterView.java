package dev.holdfast.testkit.redis;

import java.util.List;
import java.util.Optional;

/** What one node believes about its cluster: its answer to {@code CLUSTER NODES}. */
record ClusterView(List<Member> members) {

    /** One line. {@code slots} has ranges such as {@code 0-99}, without the marks of a migration. */
    record Member(String id, List<String> flags, String masterId, long epoch, boolean connected, List<String> slots) {

        static Member parse(String line) {
            List<String> words = List.of(line.split(" "));
            return new Member(
                    words.get(0),
                    List.of(words.get(2).split(",")),
                    words.get(3),
                    Long.parseLong(words.get(6)),
                    words.get(7).equals("connected"),
                    words.stream().skip(8).filter(word -> !word.startsWith("[")).toList());
        }

        boolean serves(int slot) {
            return slots.stream().anyMatch(range -> {
                int dash = range.indexOf('-');
                int first = Integer.parseInt(dash < 0 ? range : range.substring(0, dash));
                return first <= slot && slot <= Integer.parseInt(range.substring(dash + 1));
            });
        }

        boolean isWell() {
            return connected && List.of("myself", "master", "slave").containsAll(flags);
        }
    }

    static ClusterView of(RedisServer node) {
        return new ClusterView(String.valueOf(node.command("CLUSTER", "NODES"))
                .lines()
                .map(Member::parse)
                .toList());
    }

    Optional<Member> owner(int slot) {
        return members.stream().filter(member -> member.serves(slot)).findFirst();
    }

    Member myself() {
        return members.stream()
                .filter(member -> member.flags().contains("myself"))
                .findFirst()
                .orElseThrow();
    }

    /** Returns who follows whom and serves what, in a form that is equal for nodes that agree. */
    List<String> layout() {
        return members.stream()
                .map(member -> member.id() + member.masterId() + member.slots())
                .sorted()
                .toList();
    }
}
