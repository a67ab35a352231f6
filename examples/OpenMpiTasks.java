import java.nio.LongBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * Counts primes with no master, in Open MPI's Java API. Each rank takes its next task from a counter in a window, so
 * a faster rank does more of them.
 *
 * <pre>jbtl run -n 4 examples/OpenMpiTasks.java</pre>
 */
public class OpenMpiTasks {
    private static final int TASKS = 100;
    private static final int NUMBERS_PER_TASK = 10_000;

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.getRank();
        LongBuffer one = MPI.newLongBuffer(1).put(0, 1);
        LongBuffer task = MPI.newLongBuffer(1);
        Win counter = new Win(rank == 0 ? 1 : 0, 1, MPI.INFO_NULL, MPI.COMM_WORLD, one, Win.FLAVOR_PRIVATE);

        long[] primes = {0};
        counter.lockAll(0);
        while (true) {
            counter.fetchAndOp(one, task, MPI.LONG, 0, 0, MPI.SUM);
            counter.flush(0);
            if (task.get(0) >= TASKS) {
                break;
            }
            for (int i = 0; i < NUMBERS_PER_TASK; i++) {
                primes[0] += isPrime(task.get(0) * NUMBERS_PER_TASK + i) ? 1 : 0;
            }
        }
        counter.unlockAll();
        counter.free();

        MPI.COMM_WORLD.reduce(primes, 1, MPI.LONG, MPI.SUM, 0);
        if (rank == 0) {
            System.out.println(primes[0] + " primes below " + TASKS * NUMBERS_PER_TASK);
        }
        MPI.Finalize();
    }

    private static boolean isPrime(long number) {
        for (long divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) {
                return false;
            }
        }
        return number > 1;
    }
}
