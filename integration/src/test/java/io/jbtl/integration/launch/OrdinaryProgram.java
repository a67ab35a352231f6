package io.jbtl.integration.launch;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import mpi.MPI;

/** An MPI program that uses nothing that keeps its ranks from sharing a JVM. Its argument says what it does. */
public final class OrdinaryProgram {
    private static int calls;
    private static Object kept;

    private OrdinaryProgram() {}

    public static void main(String[] launch) throws Exception {
        if (launch[3].equals("never-joins") && launch[0].equals("1")) {
            return;
        }
        String[] args = MPI.Init(launch);
        int rank = MPI.COMM_WORLD.Rank();
        switch (args[0]) {
            case "own-state" -> ownState(rank);
            case "sum" -> sum(rank);
            case "throws" -> failIf(rank == 2);
            case "aborts" -> abortIf(rank == 2);
            case "fills-heap" -> System.out.println(new long[rank == 2 ? 1 << 28 : 0].length);
            case "keeps-heap-full" -> keepHeapFullIf(rank == 2);
            case "deadlocks" -> MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, (rank + 1) % MPI.COMM_WORLD.Size(), 7);
            case "outlives-main" -> {
                new Thread(() -> {
                            LockSupport.parkNanos(200_000_000);
                            sum(rank);
                            MPI.Finalize();
                        })
                        .start();
                return;
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        MPI.Finalize();
    }

    /** Leaves no room to report the error, and a thread that keeps the JVM alive. */
    private static void keepHeapFullIf(boolean fills) {
        if (!fills) {
            return;
        }
        new Thread(() -> LockSupport.parkNanos(3_600_000_000_000L)).start();
        for (int errors = 1; ; errors++) {
            try {
                while (true) {
                    kept = new Object[] {kept};
                }
            } catch (OutOfMemoryError full) {
                if (errors == 5) {
                    throw full;
                }
            }
        }
    }

    private static void ownState(int rank) throws Exception {
        calls++;
        PrintStream out = System.out;
        var captured = new ByteArrayOutputStream();
        if (rank == 1) {
            System.setOut(new PrintStream(captured, true, StandardCharsets.UTF_8));
        }
        System.out.print("half a line, ");
        MPI.COMM_WORLD.Barrier();
        IO.print("from the JDK, ");
        System.setOut(out);
        long heap = Runtime.getRuntime().maxMemory() >> 20;
        try (var pool = Executors.newSingleThreadExecutor()) {
            System.out.println("rank "
                    + pool.submit(() -> MPI.COMM_WORLD.Group().Rank()).get()
                    + ", calls " + calls
                    + ", captured " + captured.size()
                    + ", variable " + System.getenv("JBTL_RANK") + "/"
                    + System.getenv().get("JBTL_SIZE")
                    + ", input " + new String(System.in.readAllBytes(), StandardCharsets.UTF_8).length()
                    + ", heap " + (heap > 50 && heap <= 64)
                    + ", random "
                    + DoubleStream.generate(Math::random).limit(9).distinct().count());
        }
    }

    /** Long enough for a collective in place, and often enough for the team to get its shared memory. */
    private static void sum(int rank) {
        long[] terms = new long[10_000];
        long[] sums = new long[terms.length];
        for (int round = 0; round < 40; round++) {
            Arrays.fill(terms, (long) rank * round);
            MPI.COMM_WORLD.Allreduce(terms, 0, sums, 0, terms.length, MPI.LONG, MPI.SUM);
        }
        System.out.println("rank " + rank + " of " + MPI.COMM_WORLD.Size() + " has " + sums[terms.length - 1]);
    }

    private static void failIf(boolean fails) {
        if (fails) {
            throw new IllegalStateException("a bug");
        }
    }

    private static void abortIf(boolean aborts) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(aborts ? "unexpected hook" : "hook")));
        MPI.COMM_WORLD.Barrier();
        if (aborts) {
            System.out.print("last words");
            MPI.COMM_WORLD.Abort(42);
        }
    }
}
