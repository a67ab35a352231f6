package io.jbtl.cli.options;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The nodes that Slurm has given to the script or shell that runs this command.
 *
 * @param tasks how many tasks each node has room for. It is empty outside an allocation
 */
public record Allocation(List<Integer> tasks) {
    /** The steps from this number on are no launches, but a batch script or the shell of {@code salloc}. */
    private static final long FIRST_SPECIAL_STEP = 0xfffffff0L;

    /** A task that {@code srun} has started has its place already, and so no allocation. */
    public static Allocation of(Map<String, String> environment) {
        String step = environment.getOrDefault("SLURM_STEP_ID", "");
        if (!environment.containsKey("SLURM_JOB_ID")
                || (step.matches("\\d{1,18}") && Long.parseLong(step) < FIRST_SPECIAL_STEP)) {
            return new Allocation(List.of());
        }
        List<Integer> tasks = counts(environment.getOrDefault("SLURM_TASKS_PER_NODE", ""));
        if (tasks.isEmpty()) {
            int nodes = number(environment, "SLURM_JOB_NUM_NODES", number(environment, "SLURM_NNODES", 1));
            int all = number(environment, "SLURM_NTASKS", nodes);
            for (int node = 0; node < nodes; node++) {
                tasks.add(Math.ceilDiv(all - node, nodes));
            }
        }
        return new Allocation(tasks);
    }

    private static int number(Map<String, String> environment, String name, int otherwise) {
        String text = environment.getOrDefault(name, "");
        return text.matches("[1-9]\\d{0,5}") ? Integer.parseInt(text) : otherwise;
    }

    /** Reads Slurm's notation for a count on each node, as in {@code 4(x2),3}. */
    public static List<Integer> counts(String text) {
        List<Integer> counts = new ArrayList<>();
        if (!text.isEmpty()) {
            for (Matcher item =
                            Pattern.compile("(\\d{1,5})(?:\\(x(\\d{1,5})\\))?").matcher(text);
                    item.find(); ) {
                counts.addAll(Collections.nCopies(
                        item.group(2) == null ? 1 : Integer.parseInt(item.group(2)), Integer.valueOf(item.group(1))));
            }
        }
        return counts;
    }
}
