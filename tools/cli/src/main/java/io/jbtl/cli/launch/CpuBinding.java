package io.jbtl.cli.launch;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Divides the CPUs that this process may use among ranks. */
public final class CpuBinding {
    /** One hardware thread. Those of one core have the same socket and core. */
    record Cpu(int id, int socket, int core) {}

    private CpuBinding() {}

    /** Binding takes Linux, and its command {@code taskset}. */
    static boolean isPossible() {
        return LauncherLibc.IS_LINUX && SearchPath.find("taskset").isPresent();
    }

    static List<Cpu> allowedCpus() throws IOException {
        List<Cpu> cpus = new ArrayList<>();
        for (int id : allowedIds()) {
            cpus.add(new Cpu(id, topology(id, "physical_package_id", 0), topology(id, "core_id", id)));
        }
        return cpus;
    }

    /** Counts the cores that this process may use, or their hardware threads. */
    static int cores(boolean threads) {
        try {
            return LauncherLibc.IS_LINUX
                    ? group(allowedCpus(), !threads).size()
                    : Runtime.getRuntime().availableProcessors();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Integer> allowedIds() throws IOException {
        String key = "Cpus_allowed_list:";
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith(key)) {
                return parseList(line.substring(key.length()));
            }
        }
        return List.of();
    }

    /** Counts the NUMA nodes on which this process may run. Where the kernel does not list them, there is one. */
    static int numaNodes() throws IOException {
        File[] entries = new File("/sys/devices/system/node").listFiles();
        if (entries == null || !LauncherLibc.IS_LINUX) {
            return 1;
        }
        List<Integer> allowed = allowedIds();
        int nodes = 0;
        for (File entry : entries) {
            Path list = entry.toPath().resolve("cpulist");
            String cpus = Files.isReadable(list) ? Files.readString(list) : "";
            nodes += cpus.isBlank() || Collections.disjoint(parseList(cpus), allowed) ? 0 : 1;
        }
        return Math.max(1, nodes);
    }

    /** Writes the CPUs of each share with commas, and {@code separator} between the shares. */
    static String format(List<List<Integer>> shares, String separator) {
        var text = new StringBuilder();
        for (List<Integer> share : shares) {
            for (int i = 0; i < share.size(); i++) {
                text.append(i > 0 ? "," : text.isEmpty() ? "" : separator).append(share.get(i));
            }
        }
        return text.toString();
    }

    /** Reads the kernel's notation, such as {@code 0-3,8}. */
    public static List<Integer> parseList(String list) {
        List<Integer> ids = new ArrayList<>();
        for (String range : list.strip().split(",", -1)) {
            String[] ends = range.split("-", -1);
            for (int id = Integer.parseInt(ends[0]); id <= Integer.parseInt(ends[ends.length - 1]); id++) {
                ids.add(id);
            }
        }
        return ids;
    }

    private static int topology(int cpu, String name, int whereHidden) throws IOException {
        Path file = Path.of("/sys/devices/system/cpu/cpu" + cpu + "/topology", name);
        return Files.isReadable(file) ? Integer.parseInt(Files.readString(file).strip()) : whereHidden;
    }

    /**
     * One list of CPUs per rank, or no lists if there are more ranks than CPUs. Neighbouring ranks get neighbouring
     * cores, and two ranks share a core's threads only when there are more ranks than cores.
     */
    static List<List<Integer>> divide(List<Cpu> cpus, int ranks) {
        if (ranks > cpus.size()) {
            return List.of();
        }
        List<Cpu> ordered = new ArrayList<>(cpus);
        ordered.sort(Comparator.comparingInt(Cpu::socket).thenComparingInt(Cpu::core));
        List<List<Integer>> units = group(ordered, true);
        if (ranks > units.size()) {
            units = group(ordered, false);
        }
        List<List<Integer>> shares = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            List<Integer> share = new ArrayList<>();
            units.subList(rank * units.size() / ranks, (rank + 1) * units.size() / ranks)
                    .forEach(share::addAll);
            shares.add(share);
        }
        return shares;
    }

    private static List<List<Integer>> group(List<Cpu> cpus, boolean wholeCores) {
        Map<List<Integer>, List<Integer>> units = new LinkedHashMap<>();
        for (Cpu cpu : cpus) {
            List<Integer> key = wholeCores ? List.of(cpu.socket(), cpu.core()) : List.of(cpu.id());
            units.computeIfAbsent(key, _ -> new ArrayList<>()).add(cpu.id());
        }
        return List.copyOf(units.values());
    }
}
