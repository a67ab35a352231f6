import mpi.MPI;

/**
 * A wrong program: every rank sends before it receives. That works while the message is small, and hangs when it is large.
 *
 * <pre>jbtl run -n 2 --timeout 5s examples/MpjDeadlock.java 1000000</pre>
 */
public class MpjDeadlock {
    public static void main(String[] launcherArguments) {
        String[] args = MPI.Init(launcherArguments);
        int rank = MPI.COMM_WORLD.Rank();
        int size = MPI.COMM_WORLD.Size();

        byte[] data = new byte[args.length > 0 ? Integer.parseInt(args[0]) : 8];
        MPI.COMM_WORLD.Send(data, 0, data.length, MPI.BYTE, (rank + 1) % size, 7);
        MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.BYTE, (rank + size - 1) % size, 7);
        MPI.Finalize();
    }
}
