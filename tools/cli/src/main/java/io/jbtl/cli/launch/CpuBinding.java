package io.jbtl.cli.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Divides the CPUs that this process may use among ranks. */
final class CpuBinding {
    /** One hardware thread. Those of one core have the same socket and core. */
    record Cpu(int id, int socket, int core) {}

    private CpuBinding() {}

    /** Binding takes Linux, and its command {@code taskset}. */
    static boolean isPossible() {
        return LauncherLibc.IS_LINUX && SearchPath.find("taskset").isPresent();
    }

    static List<Cpu> allowedCpus() throws IOException {
        List<Cpu> cpus = new ArrayList<>();
        String key = "Cpus_allowed_list:";
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith(key)) {
                for (int id : parseList(line.substring(key.length()))) {
                    cpus.add(new Cpu(id, topology(id, "physical_package_id", 0), topology(id, "core_id", id)));
                }
            }
        }
        return cpus;
    }

    /** Reads the kernel's notation, such as {@code 0-3,8}. */
    static List<Integer> parseList(String list) {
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
