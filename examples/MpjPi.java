import mpi.MPI;

/**
 * Computes pi by the midpoint rule, in the mpiJava 1.2 API. Nothing in it names jbtl.
 *
 * <pre>jbtl run -n 4 examples/MpjPi.java [INTERVALS]</pre>
 */
public class MpjPi {
    public static void main(String[] launcherArguments) {
        String[] args = MPI.Init(launcherArguments);
        int rank = MPI.COMM_WORLD.Rank();
        int size = MPI.COMM_WORLD.Size();

        long[] intervals = new long[1];
        if (rank == 0) {
            intervals[0] = args.length > 0 ? Long.parseLong(args[0]) : 10_000_000;
        }
        MPI.COMM_WORLD.Bcast(intervals, 0, 1, MPI.LONG, 0);

        double width = 1.0 / intervals[0];
        double[] share = new double[1];
        for (long i = rank; i < intervals[0]; i += size) {
            double x = (i + 0.5) * width;
            share[0] += 4 / (1 + x * x) * width;
        }

        double[] pi = new double[1];
        MPI.COMM_WORLD.Reduce(share, 0, pi, 0, 1, MPI.DOUBLE, MPI.SUM, 0);
        if (rank == 0) {
            System.out.println("pi is about " + pi[0] + ", from " + size + " ranks");
        }
        MPI.Finalize();
    }
}
