package io.jbtl.discovery.inventory;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a rank and the cards of its machine lie. Immutable.
 *
 * @param rank spreads the ranks over cards that are equally good
 * @param sysfs the folder in which Linux describes the machine, or null for another machine
 * @param status the file in which Linux lists the processors that the rank may run on
 */
public record Placement(int rank, @Nullable Path sysfs, Path status) {
    /** What {@link #nodeOf} returns for a card that is on no NUMA node, or on an unknown one. */
    public static final int NO_NODE = -1;

    private static final Path OWN_STATUS = Path.of("/proc/self/status");
    private static final String ALLOWED = "Cpus_allowed_list:";

    /** A machine of which only an inventory is known. */
    public static final Placement UNKNOWN = new Placement(0, null, OWN_STATUS);

    /** Returns that of this process. It reads nothing until it is asked. */
    public static Placement here(int rank) {
        return new Placement(rank, Path.of("/sys"), OWN_STATUS);
    }

    /** Returns the NUMA node of an RDMA adapter, or {@link #NO_NODE}. */
    public int nodeOf(String adapter) {
        String node = sysfs == null ? "" : read(sysfs.resolve("class/infiniband/" + adapter + "/device/numa_node"));
        return node.matches("\\d{1,6}") ? Integer.parseInt(node) : NO_NODE;
    }

    /** Returns the processors of a NUMA node on which this rank may run. */
    public BitSet processorsOn(int node) {
        if (sysfs == null || node == NO_NODE) {
            return new BitSet();
        }
        BitSet processors = parse(read(sysfs.resolve("devices/system/node/node" + node + "/cpulist")));
        processors.and(processors());
        return processors;
    }

    /** Returns the processors on which this process may run. */
    public BitSet processors() {
        return parse(read(status)
                .lines()
                .filter(line -> line.startsWith(ALLOWED))
                .map(line -> line.substring(ALLOWED.length()))
                .findFirst()
                .orElse(""));
    }

    /** Reads a list such as {@code 0-3,8}. */
    private static BitSet parse(String list) {
        BitSet set = new BitSet();
        Pattern.compile("(\\d{1,6})(?:-(\\d{1,6}))?").matcher(list).results().forEach(range -> {
            int first = Integer.parseInt(range.group(1));
            set.set(first, (range.group(2) == null ? first : Math.max(first, Integer.parseInt(range.group(2)))) + 1);
        });
        return set;
    }

    /** A container may hide these files, and then nothing is known. */
    private static String read(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1).strip();
        } catch (IOException hidden) {
            return "";
        }
    }
}
