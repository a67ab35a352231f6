import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * Programs for two ranks in Open MPI's Java API, in the manner of WholePrograms. whole_programs.c has "windows" and "file" in C. A
 * time for one operation of a window is that of the last of ten rounds, in nanoseconds.
 */
public class OpenMpiPrograms {
    private static final int ROUNDS = 10;

    private OpenMpiPrograms() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        switch (args[0]) {
            case "hello" -> pingPong(1);
            case "pingpong" -> pingPong(200_000);
            case "collectives" -> collectives(100_000);
            case "windows" -> windows(2_000_000);
            case "file" -> file(4 << 20, args[1]);
            case "strided" -> strided(100_000, args.length > 1);
            default -> throw new IllegalArgumentException("there is no program " + args[0]);
        }
        MPI.Finalize();
    }

    private static void check(boolean right) {
        if (!right) {
            throw new AssertionError("a wrong result");
        }
    }

    private static void pingPong(int trips) throws MPIException {
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        LongBuffer ball = MPI.newLongBuffer(1);
        long nanos = 0;
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            for (int i = 0; i < trips; i++) {
                if (rank == 0) {
                    world.send(ball, 1, MPI.LONG, 1, 0);
                    world.recv(ball, 1, MPI.LONG, 1, 0);
                } else {
                    world.recv(ball, 1, MPI.LONG, 0, 0);
                    world.send(ball.put(0, ball.get(0) + 1), 1, MPI.LONG, 0, 0);
                }
            }
            nanos = System.nanoTime() - start;
        }
        check(ball.get(0) == (long) ROUNDS * trips);
        System.out.println("latency " + nanos / (2.0 * trips));
    }

    /** An all-to-all of 8 KiB for each pair, and a sum. */
    private static void collectives(int rounds) throws MPIException {
        Intracomm world = MPI.COMM_WORLD;
        int part = 1024;
        DoubleBuffer out = MPI.newDoubleBuffer(2 * part);
        DoubleBuffer in = MPI.newDoubleBuffer(2 * part);
        double[] sum = new double[1];
        for (int round = 0; round < rounds; round++) {
            out.put(0, round).put(part, round);
            world.allToAll(out, part, MPI.DOUBLE, in, part, MPI.DOUBLE);
            sum[0] = in.get(0) + in.get(part);
            world.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
            check(sum[0] == 4.0 * round);
        }
    }

    /** Rank 0 puts to rank 1 and adds to a word there, with a flush after each. */
    private static void windows(int times) throws MPIException {
        LongBuffer one = MPI.newLongBuffer(1).put(0, 1);
        LongBuffer old = MPI.newLongBuffer(1);
        Win window = new Win(1, 1, MPI.INFO_NULL, MPI.COMM_WORLD, one, Win.FLAVOR_PRIVATE);
        if (MPI.COMM_WORLD.getRank() == 0) {
            window.lockAll(0);
            long put = 0;
            long fetch = 0;
            for (int round = 0; round < ROUNDS; round++) {
                put = timePuts(window, one, times);
                fetch = timeFetches(window, one, old, times);
                check(old.get(0) == times);
            }
            window.unlockAll();
            System.out.println("put " + (double) put / times + "\nfetch " + (double) fetch / times);
        }
        window.free();
    }

    private static long timePuts(Win window, LongBuffer one, int times) throws MPIException {
        long start = System.nanoTime();
        for (int i = 0; i < times; i++) {
            window.put(one, 1, MPI.LONG, 1, 0, 1, MPI.LONG);
            window.flush(1);
        }
        return System.nanoTime() - start;
    }

    private static long timeFetches(Win window, LongBuffer one, LongBuffer old, int times) throws MPIException {
        long start = System.nanoTime();
        for (int i = 0; i < times; i++) {
            window.fetchAndOp(one, old, MPI.LONG, 1, 0, MPI.SUM);
            window.flush(1);
        }
        return System.nanoTime() - start;
    }

    /** Rank 0 fills every second double of rank 1's, by a put or by a send. It prints the milliseconds of the last thousand. */
    private static void strided(int count, boolean bySend) throws MPIException {
        Intracomm world = MPI.COMM_WORLD;
        DoubleBuffer memory = MPI.newDoubleBuffer(2 * count);
        DoubleBuffer data = MPI.newDoubleBuffer(count);
        Datatype everyOther = Datatype.createVector(count, 1, 2, MPI.DOUBLE);
        Win window = new Win(memory, 2 * count, 1, MPI.INFO_NULL, world);
        window.fence(0);
        long start = 0;
        for (int round = 0; round < 2000; round++) {
            start = round == 1000 ? System.nanoTime() : start;
            data.put(count - 1, round);
            if (world.getRank() == 0 && bySend) {
                world.send(data, count, MPI.DOUBLE, 1, 0);
            } else if (world.getRank() == 0) {
                window.put(data, count, MPI.DOUBLE, 1, 0, 1, everyOther);
            } else if (bySend) {
                world.recv(memory, 1, everyOther, 0, 0);
            }
            window.fence(0);
        }
        if (world.getRank() == 1) {
            check(memory.get(2 * count - 2) == 1999);
            System.out.println("time " + (System.nanoTime() - start) / 1e6);
        }
        window.free();
    }

    /** The ranks take turns at the ints of a file, which they write and read with one collective each. It prints those calls' milliseconds. */
    private static void file(int count, String name) throws MPIException {
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int[] values = new int[count];
        Arrays.setAll(values, i -> 2 * i + rank);
        int[] read = new int[count];
        File file = new File(world, name, MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        file.setView(4L * rank, MPI.INT, Datatype.createResized(MPI.INT, 0, 8), "native");
        world.barrier();
        double start = MPI.wtime();
        file.writeAtAll(0, values, count, MPI.INT);
        world.barrier();
        double middle = MPI.wtime();
        file.readAtAll(0, read, count, MPI.INT);
        world.barrier();
        double end = MPI.wtime();
        check(Arrays.equals(read, values));
        file.close();
        if (rank == 0) {
            System.out.println("write " + (middle - start) * 1e3 + "\nread " + (end - middle) * 1e3);
        }
    }
}
