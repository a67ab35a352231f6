import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;

/**
 * All ranks write one file together, in Open MPI's Java API. The file {@code numbers} then holds the ints 0, 1, 2, and so on.
 *
 * <pre>jbtl run -n 4 examples/OpenMpiFile.java</pre>
 */
public class OpenMpiFile {
    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.getRank();
        int size = MPI.COMM_WORLD.getSize();

        // Each rank sees every size-th int, from its own on.
        Datatype spaced = Datatype.createResized(MPI.INT, 0, 4 * size);
        spaced.commit();
        File file = new File(MPI.COMM_WORLD, "numbers", MPI.MODE_CREATE | MPI.MODE_WRONLY);
        file.setView(4L * rank, MPI.INT, spaced, "native");
        file.writeAll(new int[] {rank, rank + size}, 2, MPI.INT);
        file.close();
        MPI.Finalize();
    }
}
