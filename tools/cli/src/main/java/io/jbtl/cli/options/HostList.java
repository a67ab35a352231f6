package io.jbtl.cli.options;

import io.jbtl.cli.UsageException;
import io.jbtl.mpi.Mpi;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The machines that a launch line names, each with its slots. */
public final class HostList {
    /** Stands for as many slots as a machine has cores. */
    public static final int CORES = -1;

    private static final Pattern HOST = Pattern.compile(
            "(?<name>\\w[\\w.@-]*|[\\p{XDigit}:]*:[\\p{XDigit}:]*:[\\p{XDigit}:]*)(?::(?<count>\\d{1,5}|\\*))?"
                    + "(?:\\s+(?:slots|cpu|count)\\s*=\\s*(?<slots>\\d{1,5})|\\s+max[-_]slots\\s*=\\s*(?<most>\\d{1,5})){0,2}");

    private final Map<String, Integer> slots = new LinkedHashMap<>();
    private final Map<String, Integer> limits = new HashMap<>();
    private boolean countsSlots;

    private HostList() {}

    /** As in Open MPI 5, {@code --host} takes the place of a host file. The list is empty if the line names no machine. */
    static HostList of(LaunchLine line) {
        var hosts = new HostList();
        for (String list : line.all(LaunchOption.HOST)) {
            for (String item : list.split(",", -1)) {
                hosts.add(item.strip(), "--host", 1);
            }
        }
        var inFiles = new HostList();
        for (String file : line.all(LaunchOption.HOST_FILE)) {
            inFiles.read(Path.of(file), CORES);
        }
        for (String file : line.all(LaunchOption.MACHINES_FILE)) {
            inFiles.read(Path.of(file), 1);
        }
        if (inFiles.slots.isEmpty()
                && hosts.slots.isEmpty()
                && isForCluster(line.last(LaunchOption.DEVICE))
                && Files.exists(Path.of("machines"))) {
            inFiles.read(Path.of("machines"), 1);
        }
        HostList chosen = hosts.slots.isEmpty() ? inFiles : hosts;
        if (chosen.slots.values().removeIf(count -> count == 0) && chosen.slots.isEmpty()) {
            throw new UsageException("every machine that the line names has 0 slots.");
        }
        return chosen;
    }

    private static boolean isForCluster(@Nullable String device) {
        return device != null && !device.equals("multicore") && !device.equals("smpdev");
    }

    private void read(Path file, int slotsOfBareName) {
        int number = 0;
        for (String row :
                TextFile.read(file, "host file").replace('\u00A0', ' ').lines().toList()) {
            number++;
            String item = row.replaceFirst("#.*", "").strip();
            if (!item.isEmpty()) {
                add(item, file + ":" + number, slotsOfBareName);
            }
        }
        if (slots.isEmpty()) {
            throw new UsageException("the host file " + file + " names no machine.");
        }
    }

    /** A name that is repeated has one slot for each time that it has no count. */
    private void add(String item, String place, int slotsOfBareName) {
        Matcher host = HOST.matcher(item);
        if (!host.matches()) {
            throw new UsageException(place + ": '" + item + "' is none of NAME, NAME:SLOTS and NAME slots=SLOTS.");
        }
        String count = Stream.of("slots", "count", "most")
                .map(host::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        countsSlots |= count != null;
        if (host.group("most") != null) {
            limits.put(host.group("name"), Integer.valueOf(host.group("most")));
        }
        slots.merge(
                host.group("name"),
                count == null ? slotsOfBareName : count.equals("*") ? CORES : Integer.parseInt(count),
                (earlier, more) -> Math.min(Math.abs(earlier) + Math.abs(more), Placement.MAX_RANKS));
    }

    /** Each machine with its number of slots, or {@link #CORES}. */
    public Map<String, Integer> slots() {
        return slots;
    }

    /** Whether any machine has {@code max_slots}. */
    public boolean hasLimits() {
        return !limits.isEmpty();
    }

    /** Throws if these ranks' machines break a {@code max_slots}. */
    void checkLimits(List<String> machines) {
        Map<String, Integer> used = new HashMap<>();
        for (String name : machines) {
            if (used.merge(name, 1, Integer::sum) > limits.getOrDefault(name, Integer.MAX_VALUE)) {
                throw new UsageException("the line puts more ranks on " + name + " than its max_slots, "
                        + limits.get(name) + ". Give the machines other slots, or fewer ranks.");
            }
        }
    }

    /** Whether the user gave a count for any machine. */
    public boolean countsSlots() {
        return countsSlots;
    }

    /** Asks no name server, which could take long. */
    boolean isOnlyThisMachine() throws IOException {
        String own = Mpi.processorName().toLowerCase(Locale.ROOT);
        for (String given : slots.keySet()) {
            String name = given.toLowerCase(Locale.ROOT);
            if (!name.equals("localhost") && !(own + ".").startsWith(name + ".") && !isOwnAddress(name)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isOwnAddress(String name) throws IOException {
        try {
            InetAddress address = InetAddress.ofLiteral(name);
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }
}
