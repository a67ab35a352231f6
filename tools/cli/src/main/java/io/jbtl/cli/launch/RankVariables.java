package io.jbtl.cli.launch;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The variables in which Open MPI tells a rank its place. Programs read them before {@code MPI.Init}, as to choose a GPU. */
public final class RankVariables {
    private RankVariables() {}

    /** Leaves out each number that is -1, for unknown. */
    public static Map<String, String> of(int rank, int size, int localRank, int localSize) {
        Map<String, String> variables = new HashMap<>();
        variables.put("OMPI_COMM_WORLD_RANK", Integer.toString(rank));
        variables.put("OMPI_COMM_WORLD_SIZE", Integer.toString(size));
        variables.put("OMPI_COMM_WORLD_LOCAL_RANK", Integer.toString(localRank));
        variables.put("OMPI_COMM_WORLD_LOCAL_SIZE", Integer.toString(localSize));
        variables.values().removeAll(Set.of("-1"));
        return variables;
    }
}
