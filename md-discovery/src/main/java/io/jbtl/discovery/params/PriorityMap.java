package io.jbtl.discovery.params;

import io.jbtl.params.Param;
import io.jbtl.params.ValueType;
import java.util.Map;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Maps priority levels to a value on the wire, written {@code 0:184,1-7:96}. Immutable. */
public record PriorityMap(Map<Integer, Integer> values) {
    public static final int LEVELS = 32;
    public static final PriorityMap EMPTY = new PriorityMap(Map.of());

    public PriorityMap {
        values = Map.copyOf(values);
    }

    /** Empty if the level keeps UCX's default. */
    public OptionalInt at(int level) {
        Integer value = values.get(level);
        return value == null ? OptionalInt.empty() : OptionalInt.of(value);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",").setEmptyValue("none");
        int first = 0;
        for (int level = 0; level < LEVELS; level++) {
            if (!at(level).equals(at(level + 1))) {
                if (at(level).isPresent()) {
                    text.add((first == level ? "" : first + "-") + level + ":" + values.get(level));
                }
                first = level + 1;
            }
        }
        return text.toString();
    }

    record Type(int max) implements ValueType<PriorityMap> {
        @Override
        public String describe() {
            return "level:value pairs, levels 0 to " + (LEVELS - 1) + ", values 0 to " + max;
        }

        @Override
        public PriorityMap parse(String text) {
            if (text.isEmpty() || text.equalsIgnoreCase("none")) {
                return EMPTY;
            }
            Map<Integer, Integer> values = new TreeMap<>();
            for (String pair : text.split(",", -1)) {
                String[] sides = pair.split("[:=]", -1);
                String[] levels = sides[0].split("-", -1);
                if (sides.length != 2 || levels.length > 2) {
                    throw new IllegalArgumentException("expected level:value pairs, such as 0:5,1-7:3");
                }
                int first = number("level", levels[0], 0, LEVELS - 1);
                int last = number("last level", levels[levels.length - 1], first, LEVELS - 1);
                int value = number("value", sides[1], 0, max);
                for (int level = first; level <= last; level++) {
                    if (values.put(level, value) != null) {
                        throw new IllegalArgumentException("it is ambiguous, as level " + level + " is given twice");
                    }
                }
            }
            return new PriorityMap(values);
        }

        private static int number(String what, String text, int min, int max) {
            try {
                return Param.integer("n", min, min, max).type().parse(text.strip());
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("bad " + what + ": " + e.getMessage(), e);
            }
        }

        @Override
        public String format(PriorityMap map) {
            return map.toString();
        }
    }
}
