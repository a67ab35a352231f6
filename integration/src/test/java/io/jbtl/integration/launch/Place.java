package io.jbtl.integration.launch;

import java.util.List;
import java.util.stream.Stream;
import mpi.MPI;

/** Prints its rank, its machine, its arguments, and the variables in which Open MPI gives a rank's place. */
public final class Place {
    private Place() {}

    public static void main(String[] args) {
        List<String> own = List.of(MPI.Init(args));
        List<String> variables = Stream.of("RANK", "SIZE", "LOCAL_RANK", "LOCAL_SIZE")
                .map(name -> System.getenv("OMPI_COMM_WORLD_" + name))
                .toList();
        System.out.println(MPI.COMM_WORLD.Rank() + "@" + MPI.Get_processor_name() + " " + own + " " + variables);
        MPI.Finalize();
    }
}
