package mpi;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpijava.Session;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends MPI, and holds its predefined objects. Any thread may call it. The fields are not final, because they are not
 * in MPJ Express, but a program must not assign them.
 */
@SuppressWarnings("NonFinalStaticField")
public class MPI {
    /** The launcher sets it to the number of arguments that it puts before the program's. The last of them is "jbtl". */
    private static final String LAUNCHER_ARGS_PROPERTY = "jbtl.mpi.launcherArgs";

    private static final Session SESSION = Session.of(MPI.class);

    /** All ranks of the job. */
    public static Intracomm COMM_WORLD = SESSION.world();

    /** This rank alone. It is an {@link Intracomm}. */
    public static Comm COMM_SELF = SESSION.self();

    /** What a call returns for no communicator: null. */
    public static @Nullable Comm COMM_NULL = null;

    /** The group with no members. */
    public static Group GROUP_EMPTY = SESSION.emptyGroup();

    /** No group: null. */
    public static @Nullable Group GROUP_NULL = null;

    /** A request that is never active. */
    public static Request REQUEST_NULL = SESSION.inactiveRequest();

    /** A status that describes no message. */
    public static Status EMPTY_STATUS = new Status();

    /** The type with no elements. */
    public static Datatype NULL = SESSION.emptyType();

    /** An element of a {@code byte[]}. */
    public static Datatype BYTE = SESSION.basic(1, "MPI.BYTE", new byte[0], io.jbtl.mpi.Datatype.BYTE);

    /** An element of a {@code char[]}. */
    public static Datatype CHAR = SESSION.basic(2, "MPI.CHAR", new char[0], io.jbtl.mpi.Datatype.CHAR);

    /** An element of a {@code short[]}. */
    public static Datatype SHORT = SESSION.basic(3, "MPI.SHORT", new short[0], io.jbtl.mpi.Datatype.SHORT);

    /** An element of a {@code boolean[]}. */
    public static Datatype BOOLEAN = SESSION.basic(4, "MPI.BOOLEAN", new boolean[0], io.jbtl.mpi.Datatype.BOOLEAN);

    /** An element of an {@code int[]}. */
    public static Datatype INT = SESSION.basic(5, "MPI.INT", new int[0], io.jbtl.mpi.Datatype.INT);

    /** An element of a {@code long[]}. */
    public static Datatype LONG = SESSION.basic(6, "MPI.LONG", new long[0], io.jbtl.mpi.Datatype.LONG);

    /** An element of a {@code float[]}. */
    public static Datatype FLOAT = SESSION.basic(7, "MPI.FLOAT", new float[0], io.jbtl.mpi.Datatype.FLOAT);

    /** An element of a {@code double[]}. */
    public static Datatype DOUBLE = SESSION.basic(8, "MPI.DOUBLE", new double[0], io.jbtl.mpi.Datatype.DOUBLE);

    /** A byte that {@link Comm#Pack} has written. */
    public static Datatype PACKED = SESSION.basic(9, "MPI.PACKED", new byte[0], io.jbtl.mpi.Datatype.BYTE);

    /** In a struct, sets the lower bound. */
    public static Datatype LB = SESSION.marker(10, true);

    /** In a struct, sets the upper bound. */
    public static Datatype UB = SESSION.marker(11, false);

    /** An element of an array of serialisable objects, or of arrays. */
    public static Datatype OBJECT = SESSION.basic(12, "MPI.OBJECT", new Object[0], io.jbtl.mpi.Datatype.INT);

    /** A value and an index, as two shorts. */
    public static Datatype SHORT2 = SESSION.pairOf(SHORT);

    /** A value and an index, as two ints. */
    public static Datatype INT2 = SESSION.pairOf(INT);

    /** A value and an index, as two longs. */
    public static Datatype LONG2 = SESSION.pairOf(LONG);

    /** A value and an index, as two floats. */
    public static Datatype FLOAT2 = SESSION.pairOf(FLOAT);

    /** A value and an index, as two doubles. */
    public static Datatype DOUBLE2 = SESSION.pairOf(DOUBLE);

    /** The greatest. */
    public static Op MAX = SESSION.op(io.jbtl.mpi.Op.MAX);

    /** The least. */
    public static Op MIN = SESSION.op(io.jbtl.mpi.Op.MIN);

    /** The sum. */
    public static Op SUM = SESSION.op(io.jbtl.mpi.Op.SUM);

    /** The product. */
    public static Op PROD = SESSION.op(io.jbtl.mpi.Op.PRODUCT);

    /** Logical and. */
    public static Op LAND = SESSION.op(io.jbtl.mpi.Op.LOGICAL_AND);

    /** Logical or. */
    public static Op LOR = SESSION.op(io.jbtl.mpi.Op.LOGICAL_OR);

    /** Logical exclusive or. */
    public static Op LXOR = SESSION.op(io.jbtl.mpi.Op.LOGICAL_XOR);

    /** Bitwise and. */
    public static Op BAND = SESSION.op(io.jbtl.mpi.Op.AND);

    /** Bitwise or. */
    public static Op BOR = SESSION.op(io.jbtl.mpi.Op.OR);

    /** Bitwise exclusive or. */
    public static Op BXOR = SESSION.op(io.jbtl.mpi.Op.XOR);

    /** Of pairs, the greatest value with its least index. */
    public static Op MAXLOC = SESSION.op(io.jbtl.mpi.Op.MAX_LOC);

    /** Of pairs, the least value with its least index. */
    public static Op MINLOC = SESSION.op(io.jbtl.mpi.Op.MIN_LOC);

    /** No rank, colour, index or count. */
    public static int UNDEFINED = Comm.UNDEFINED;

    /** Matches any sender. */
    public static int ANY_SOURCE = Comm.ANY;

    /** Matches any tag. */
    public static int ANY_TAG = Comm.ANY;

    /** The rank of no process: a send or a receive with it does nothing. */
    public static int PROC_NULL = Comm.NOBODY;

    /** What a buffered send needs beyond its data. */
    public static int BSEND_OVERHEAD = 0;

    /** What an {@link mpjbuf.Buffer} to send needs beyond its data. */
    public static int SEND_OVERHEAD = 0;

    /** What an {@link mpjbuf.Buffer} to receive into needs beyond its data. */
    public static int RECV_OVERHEAD = 0;

    /** The topology of a {@link Graphcomm}. */
    public static int GRAPH = Comm.GRAPH;

    /** The topology of a {@link Cartcomm}. */
    public static int CART = Comm.CART;

    /** The key of the highest tag. */
    public static int TAG_UB = Comm.TAG_UB;

    /** The key of the host's rank. */
    public static int HOST = Comm.HOST;

    /** The key of the rank that can do input and output. */
    public static int IO = Comm.IO;

    /** The program has one thread. */
    public static int THREAD_SINGLE = 1;

    /** Only the main thread calls MPI. */
    public static int THREAD_FUNNELED = 2;

    /** One thread at a time calls MPI. */
    public static int THREAD_SERIALIZED = 3;

    /** Any thread calls MPI at any time. */
    public static int THREAD_MULTIPLE = 4;

    /** The same communicator, or groups with the same members in the same order. */
    public static final int IDENT = 0;

    /** The same members in another order. */
    public static final int SIMILAR = 1;

    /** Different members. */
    public static final int UNEQUAL = 2;

    /** Different communicators with the same members in the same order. */
    public static final int CONGRUENT = 3;

    /** The processors that this rank may use. */
    public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

    /** MPJ Express's value, which has no effect here. */
    public static final boolean DEBUG = true;

    /** MPJ Express's choice of algorithms, which has no effect here. */
    public static boolean isOldSelected = false;

    /** An error ends the job. */
    public static Errhandler ERRORS_ARE_FATAL = SESSION.errhandler(true);

    /** An error throws {@link MPIException}. It is the default. */
    public static Errhandler ERRORS_RETURN = SESSION.errhandler(false);

    /** Makes an object with no use. */
    public MPI() {}

    /** Joins the job, unless this rank has. It may follow {@link #Finalize}. Returns the program's own arguments. */
    public static synchronized String[] Init(String @Nullable [] args) throws MPIException {
        try {
            SESSION.open();
            String[] given = args == null ? new String[0] : args;
            // The third is the device. Those who start MPJ Express's native device with mpirun type the three
            // themselves.
            boolean ofLauncher = given.length >= 3
                    && (("jbtl".equals(given[2]) && System.getProperty(LAUNCHER_ARGS_PROPERTY) != null)
                            || ("native".equals(given[2])
                                    && String.valueOf(given[0]).matches("\\d+")));
            return Arrays.copyOfRange(given, ofLauncher ? 3 : 0, given.length);
        } catch (RuntimeException e) {
            throw SESSION.failure("Init", e);
        }
    }

    /** Does {@link #Init}. Whatever is required, any thread may call. */
    public static String[] initThread(int required, int argc, String[] argv) {
        return Init(argv);
    }

    /** Returns {@link #THREAD_MULTIPLE}. */
    public static int queryThread() {
        return THREAD_MULTIPLE;
    }

    /** Returns whether this thread called {@link #Init}. */
    public static boolean isMainThread() {
        return SESSION.isMainThread();
    }

    /** Returns whether {@link #Init} has been called since the last {@link #Finalize}. */
    public static boolean Initialized() throws MPIException {
        return SESSION.isOpen();
    }

    /** Waits until every rank has called it, and leaves the job. */
    public static synchronized void Finalize() throws MPIException {
        try {
            SESSION.close();
        } catch (RuntimeException e) {
            throw SESSION.failure("Finalize", e);
        }
    }

    /** Returns seconds since some moment, which is the same for the ranks of one machine. */
    public static double Wtime() throws MPIException {
        return System.nanoTime() * 1e-9;
    }

    /** Returns the resolution of {@link #Wtime}, in seconds. */
    public static double Wtick() throws MPIException {
        return Math.max(1e-9, Math.ulp(Wtime()));
    }

    /** Returns the machine's name. It asks no name server. */
    public static String Get_processor_name() throws MPIException {
        try {
            return Mpi.processorName();
        } catch (RuntimeException e) {
            throw SESSION.failure("Get_processor_name", e);
        }
    }

    /** Lets buffered sends keep as many bytes as the buffer has. Its memory is not used. */
    public static void Buffer_attach(ByteBuffer buffer) throws MPIException {
        try {
            SESSION.core()
                    .attachBuffer(
                            Objects.requireNonNull(buffer, "buffer is null").capacity());
        } catch (RuntimeException e) {
            throw SESSION.failure("Buffer_attach", e);
        }
    }

    /** Does the same with an array. */
    public static void Buffer_attach(byte[] buffer) throws MPIException {
        try {
            SESSION.core().attachBuffer(Objects.requireNonNull(buffer, "buffer is null").length);
        } catch (RuntimeException e) {
            throw SESSION.failure("Buffer_attach", e);
        }
    }

    /** Waits until the buffered sends have left, and undoes {@link #Buffer_attach}. */
    public static void Buffer_detach() throws MPIException {
        try {
            var _ = SESSION.core().detachBuffer();
        } catch (RuntimeException e) {
            throw SESSION.failure("Buffer_detach", e);
        }
    }

    /** Sets the error handler of {@link #COMM_WORLD}, which also serves calls that have no communicator. */
    public static void Errorhandler_set(Errhandler errhandler) throws MPIException {
        SESSION.world().Errhandler_set(errhandler);
    }

    /** Returns the error handler of {@link #COMM_WORLD}. */
    public static Errhandler Errorhandler_get() throws MPIException {
        return SESSION.world().Errorhandler_get();
    }
}
