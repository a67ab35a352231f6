package io.jbtl.spi.modex;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.RandomIds;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What ranks find out among themselves where no launcher tells them: a name for the job, and who shares a machine. Any thread may use it. */
public final class Meeting {
    private static final int ID_CHARS = 16;

    public final String jobId;

    /** For each rank, the lowest rank on its machine. */
    public final int[] nodes;

    /** Is collective. {@code allGather} returns each rank's bytes, in the order of the ranks. */
    public Meeting(int size, Function<byte[], List<byte[]>> allGather) {
        String drawn = Long.toHexString(RandomIds.next() | Long.MIN_VALUE);
        nodes = new int[size];
        if (size == 1) {
            jobId = drawn;
            return;
        }
        List<byte[]> all = allGather.apply((drawn + machine()).getBytes(UTF_8));
        Map<String, Integer> firstOnMachine = new HashMap<>();
        for (int rank = 0; rank < size; rank++) {
            String theirs = new String(all.get(rank), UTF_8);
            if (!theirs.matches("(?s)\\p{XDigit}{" + ID_CHARS + "}.*")) {
                throw new BtlException("rank " + rank + " is not opening jbtl, or runs another release of it.");
            }
            Integer first = firstOnMachine.putIfAbsent(theirs.substring(ID_CHARS), rank);
            nodes[rank] = first == null ? rank : first;
        }
        jobId = new String(all.getFirst(), 0, ID_CHARS, UTF_8);
    }

    /**
     * Containers count as one machine only if they share its name, network and shared memory. The name also tells apart virtual machines
     * that were cloned from a running one.
     */
    private static String machine() {
        try {
            if (!Files.isDirectory(Path.of("/proc/self/ns"))) {
                return InetAddress.getLocalHost().toString();
            }
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
                    + Files.readString(Path.of("/proc/sys/kernel/hostname"))
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/net"))
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/ipc"));
        } catch (IOException e) {
            throw new BtlException("cannot tell which machine this is: " + e, e);
        }
    }

    /** Returns whether every rank is on the machine of rank 0. */
    public static boolean isOneMachine(int[] nodes) {
        for (int node : nodes) {
            if (node != nodes[0]) {
                return false;
            }
        }
        return true;
    }
}
