package mpi;

import io.jbtl.openmpi.Session;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends MPI, and holds its constants. Any thread may call it.
 *
 * {@snippet :
 * MPI.Init(args);
 * int[] sum = {MPI.COMM_WORLD.getRank()};
 * MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
 * MPI.Finalize();
 * }
 */
public final class MPI {
    private static final Session SESSION = Session.of(MPI.class);

    /** A level of thread support. */
    public static final int THREAD_SINGLE = 0, THREAD_FUNNELED = 1, THREAD_SERIALIZED = 2, THREAD_MULTIPLE = 3;

    /** A kind of topology. */
    public static final int GRAPH = 2, DIST_GRAPH = 3, CART = 1;

    /** A wildcard of a receive. */
    public static final int ANY_SOURCE = -1, ANY_TAG = -1;

    /** The rank of no process. */
    public static final int PROC_NULL = -2;

    /** No rank, color, count or index. */
    public static final int UNDEFINED = -32766;

    /** A result of a comparison. */
    public static final int IDENT = 0, CONGRUENT = 1, SIMILAR = 2, UNEQUAL = 3;

    /** The key of a predefined attribute of the world. */
    public static final int TAG_UB = 0,
            HOST = 1,
            IO = 2,
            WTIME_IS_GLOBAL = 3,
            APPNUM = 4,
            LASTUSEDCODE = 5,
            UNIVERSE_SIZE = 6;

    /** The key of a predefined attribute of a window. */
    public static final int WIN_BASE = 7, WIN_SIZE = 8, WIN_DISP_UNIT = 9;

    /** Part of the version of the MPI standard. */
    public static final int VERSION = 3, SUBVERSION = 1;

    /** What the root gives in a collective of an intercommunicator. */
    public static final int ROOT = -4;

    /** No attribute key. */
    public static final int KEYVAL_INVALID = -1;

    /** What to allow for each buffered send beyond its data. */
    public static final int BSEND_OVERHEAD = 128;

    /** The most characters in such a text. */
    public static final int MAX_OBJECT_NAME = 64,
            MAX_PORT_NAME = 1024,
            MAX_DATAREP_STRING = 128,
            MAX_INFO_KEY = 36,
            MAX_INFO_VAL = 256;

    /** An order of an array in memory. */
    public static final int ORDER_C = 0, ORDER_FORTRAN = 1;

    /** A distribution of an array. */
    public static final int DISTRIBUTE_BLOCK = 0, DISTRIBUTE_CYCLIC = 1, DISTRIBUTE_NONE = 2, DISTRIBUTE_DFLT_DARG = -1;

    /** A flag for opening a file. */
    public static final int MODE_CREATE = 1,
            MODE_RDONLY = 2,
            MODE_WRONLY = 4,
            MODE_RDWR = 8,
            MODE_DELETE_ON_CLOSE = 16,
            MODE_UNIQUE_OPEN = 32,
            MODE_EXCL = 64,
            MODE_APPEND = 128,
            MODE_SEQUENTIAL = 256;

    /** A view that starts at the shared file pointer. */
    public static final int DISPLACEMENT_CURRENT = -54278278;

    /** What a file position is measured from. */
    public static final int SEEK_SET = 600, SEEK_CUR = 602, SEEK_END = 604;

    /** An assertion about an epoch of a window. */
    public static final int MODE_NOCHECK = 1, MODE_NOPRECEDE = 2, MODE_NOPUT = 4, MODE_NOSTORE = 8, MODE_NOSUCCEED = 16;

    /** A kind of lock of a window. */
    public static final int LOCK_EXCLUSIVE = 1, LOCK_SHARED = 2;

    /** No error. */
    public static final int SUCCESS = 0;

    /** An error class. */
    public static final int ERR_BUFFER = 1,
            ERR_COUNT = 2,
            ERR_TYPE = 3,
            ERR_TAG = 4,
            ERR_COMM = 5,
            ERR_RANK = 6,
            ERR_REQUEST = 7,
            ERR_ROOT = 8,
            ERR_GROUP = 9,
            ERR_OP = 10,
            ERR_TOPOLOGY = 11,
            ERR_DIMS = 12,
            ERR_ARG = 13,
            ERR_UNKNOWN = 14,
            ERR_TRUNCATE = 15,
            ERR_OTHER = 16,
            ERR_INTERN = 17,
            ERR_IN_STATUS = 18,
            ERR_PENDING = 19,
            ERR_ACCESS = 20,
            ERR_AMODE = 21,
            ERR_ASSERT = 22,
            ERR_BAD_FILE = 23,
            ERR_BASE = 24,
            ERR_CONVERSION = 25,
            ERR_DISP = 26,
            ERR_DUP_DATAREP = 27,
            ERR_FILE_EXISTS = 28,
            ERR_FILE_IN_USE = 29,
            ERR_FILE = 30,
            ERR_INFO_KEY = 31,
            ERR_INFO_NOKEY = 32,
            ERR_INFO_VALUE = 33,
            ERR_INFO = 34,
            ERR_IO = 35,
            ERR_KEYVAL = 36,
            ERR_LOCKTYPE = 37,
            ERR_NAME = 38,
            ERR_NO_MEM = 39,
            ERR_NOT_SAME = 40,
            ERR_NO_SPACE = 41,
            ERR_NO_SUCH_FILE = 42,
            ERR_PORT = 43,
            ERR_PROC_ABORTED = 74,
            ERR_QUOTA = 44,
            ERR_READ_ONLY = 45,
            ERR_RMA_CONFLICT = 46,
            ERR_RMA_SYNC = 47,
            ERR_SERVICE = 48,
            ERR_SIZE = 49,
            ERR_SPAWN = 50,
            ERR_UNSUPPORTED_DATAREP = 51,
            ERR_UNSUPPORTED_OPERATION = 52,
            ERR_WIN = 53,
            ERR_LASTCODE = 92,
            ERR_SYSRESOURCE = -2;

    /** Ends the job on an error. It is the default, but for files. */
    public static final Errhandler ERRORS_ARE_FATAL = (Errhandler) SESSION.constant("ERRORS_ARE_FATAL");

    /** Ends the job on an error. */
    public static final Errhandler ERRORS_ABORT = (Errhandler) SESSION.constant("ERRORS_ABORT");

    /** Throws {@link MPIException} on an error. */
    public static final Errhandler ERRORS_RETURN = (Errhandler) SESSION.constant("ERRORS_RETURN");

    /** All ranks. */
    public static final Intracomm COMM_WORLD = (Intracomm) SESSION.constant("COMM_WORLD");

    /** This rank alone. */
    public static final Intracomm COMM_SELF = (Intracomm) SESSION.constant("COMM_SELF");

    /** MPI's operation of this name. */
    public static final Op MAX = SESSION.op("MPI.MAX", io.jbtl.mpi.Op.MAX),
            MIN = SESSION.op("MPI.MIN", io.jbtl.mpi.Op.MIN),
            SUM = SESSION.op("MPI.SUM", io.jbtl.mpi.Op.SUM),
            PROD = SESSION.op("MPI.PROD", io.jbtl.mpi.Op.PRODUCT),
            LAND = SESSION.op("MPI.LAND", io.jbtl.mpi.Op.LOGICAL_AND),
            BAND = SESSION.op("MPI.BAND", io.jbtl.mpi.Op.AND),
            LOR = SESSION.op("MPI.LOR", io.jbtl.mpi.Op.LOGICAL_OR),
            BOR = SESSION.op("MPI.BOR", io.jbtl.mpi.Op.OR),
            LXOR = SESSION.op("MPI.LXOR", io.jbtl.mpi.Op.LOGICAL_XOR),
            BXOR = SESSION.op("MPI.BXOR", io.jbtl.mpi.Op.XOR),
            REPLACE = SESSION.op("MPI.REPLACE", io.jbtl.mpi.Op.REPLACE),
            NO_OP = SESSION.op("MPI.NO_OP", io.jbtl.mpi.Op.NO_OP),
            MINLOC = SESSION.op("MPI.MINLOC", io.jbtl.mpi.Op.MIN_LOC),
            MAXLOC = SESSION.op("MPI.MAXLOC", io.jbtl.mpi.Op.MAX_LOC);

    /** No datatype. */
    public static final Datatype DATATYPE_NULL = (Datatype) SESSION.constant("DATATYPE_NULL");

    /** One {@code byte}. */
    public static final Datatype BYTE = SESSION.datatype("BYTE");

    /** One {@code char}. */
    public static final Datatype CHAR = SESSION.datatype("CHAR");

    /** One {@code short}. */
    public static final Datatype SHORT = SESSION.datatype("SHORT");

    /** One {@code boolean}. */
    public static final Datatype BOOLEAN = SESSION.datatype("BOOLEAN");

    /** One {@code int}. */
    public static final Datatype INT = SESSION.datatype("INT");

    /** One {@code long}. */
    public static final Datatype LONG = SESSION.datatype("LONG");

    /** One {@code float}. */
    public static final Datatype FLOAT = SESSION.datatype("FLOAT");

    /** One {@code double}. */
    public static final Datatype DOUBLE = SESSION.datatype("DOUBLE");

    /** One byte of what {@link Comm#pack} has packed. */
    public static final Datatype PACKED = SESSION.datatype("PACKED");

    /** A real and an imaginary part. */
    public static final Datatype FLOAT_COMPLEX = SESSION.datatype("FLOAT_COMPLEX"),
            DOUBLE_COMPLEX = SESSION.datatype("DOUBLE_COMPLEX");

    /** A value and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype INT2 = SESSION.datatype("INT2"),
            SHORT_INT = SESSION.datatype("SHORT_INT"),
            LONG_INT = SESSION.datatype("LONG_INT"),
            FLOAT_INT = SESSION.datatype("FLOAT_INT"),
            DOUBLE_INT = SESSION.datatype("DOUBLE_INT");

    /** Reads and writes items of {@link #INT2}. */
    public static final Int2 int2 = (Int2) SESSION.constant("int2");

    /** Reads and writes items of {@link #SHORT_INT}. */
    public static final ShortInt shortInt = (ShortInt) SESSION.constant("shortInt");

    /** Reads and writes items of {@link #LONG_INT}. */
    public static final LongInt longInt = (LongInt) SESSION.constant("longInt");

    /** Reads and writes items of {@link #FLOAT_INT}. */
    public static final FloatInt floatInt = (FloatInt) SESSION.constant("floatInt");

    /** Reads and writes items of {@link #DOUBLE_INT}. */
    public static final DoubleInt doubleInt = (DoubleInt) SESSION.constant("doubleInt");

    /** No request. */
    public static final Request REQUEST_NULL = (Request) SESSION.constant("REQUEST_NULL");

    /** The group with no members. */
    public static final Group GROUP_EMPTY = (Group) SESSION.constant("GROUP_EMPTY");

    /** Describes how this rank was started. */
    public static final Info INFO_ENV = (Info) SESSION.constant("INFO_ENV");

    /** No hints. */
    public static final Info INFO_NULL = (Info) SESSION.constant("INFO_NULL");

    private static final long TIME_ORIGIN = System.nanoTime();

    /** Does nothing, since all members are static. */
    public MPI() {}

    /** Joins the job, and returns {@code args}. A process may do so once. */
    public static String[] Init(String[] args) throws MPIException {
        var _ = InitThread(args, THREAD_SINGLE);
        return args;
    }

    /** Does {@link #Init}, and returns {@code required}. Any thread may call MPI at every level. */
    public static int InitThread(String[] args, int required) throws MPIException {
        return SESSION.open(required);
    }

    /** Waits for all ranks, and leaves the job. */
    public static void Finalize() throws MPIException {
        SESSION.close();
    }

    /** Returns what {@link #InitThread} returned. */
    public static int queryThread() throws MPIException {
        return SESSION.threadLevel();
    }

    /** Returns whether this thread called {@link #Init}. */
    public static boolean isThreadMain() throws MPIException {
        return SESSION.isMainThread();
    }

    /** Returns the name of this machine. */
    public static String getProcessorName() throws MPIException {
        return SESSION.processorName();
    }

    /** Lets buffered sends keep as many bytes as {@code buffer} has. The array itself is not used. */
    public static void attachBuffer(byte[] buffer) throws MPIException {
        SESSION.attach(buffer);
    }

    /** Waits until the buffered sends have left, and returns the array of {@link #attachBuffer}. */
    public static byte @Nullable [] detachBuffer() throws MPIException {
        return SESSION.detach();
    }

    /** Returns the seconds since some moment in this process's past. */
    public static double wtime() throws MPIException {
        return (System.nanoTime() - TIME_ORIGIN) / 1e9;
    }

    /** Returns the resolution of {@link #wtime}, in seconds. */
    public static double wtick() throws MPIException {
        return 1e-9;
    }

    /** Returns the version of the MPI standard that this API follows. */
    public static Version getVersion() {
        return (Version) SESSION.constant("version");
    }

    /** Names this library. */
    public static String getLibVersion() {
        return "jbtl, with the Java API of Open MPI 5.0";
    }

    /** Returns whether {@link #Init} has been called. */
    public static boolean isInitialized() throws MPIException {
        return SESSION.isInitialized();
    }

    /** Returns whether {@link #Finalize} has been called. */
    public static boolean isFinalized() throws MPIException {
        return SESSION.isFinalized();
    }

    /** Does nothing, since there is no profiling layer. */
    public static void pControl(int level, @Nullable Object obj) {}

    /** Returns a direct buffer in the machine's byte order. */
    public static ByteBuffer newByteBuffer(int capacity) {
        return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
    }

    /** Returns a direct buffer in the machine's byte order. */
    public static CharBuffer newCharBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
    }

    /** Returns a direct buffer in the machine's byte order. */
    public static ShortBuffer newShortBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
    }

    /** Returns a direct buffer in the machine's byte order. */
    public static IntBuffer newIntBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
    }

    /** Returns a direct buffer in the machine's byte order. */
    public static LongBuffer newLongBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
    }

    /** Returns a direct buffer in the machine's byte order. */
    public static FloatBuffer newFloatBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
    }

    /** Returns a direct buffer in the machine's byte order. */
    public static DoubleBuffer newDoubleBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
    }

    /** Returns a view of the buffer from {@code offset}, and leaves the buffer's position there. */
    public static ByteBuffer slice(ByteBuffer buf, int offset) {
        return buf.clear().position(offset).slice().order(ByteOrder.nativeOrder());
    }

    /** Returns a view of the array from {@code offset}. */
    public static ByteBuffer slice(byte[] array, int offset) {
        return slice(ByteBuffer.wrap(array), offset);
    }

    /** Returns a view of the buffer from {@code offset}, and leaves the buffer's position there. */
    public static CharBuffer slice(CharBuffer buf, int offset) {
        return buf.clear().position(offset).slice();
    }

    /** Returns a view of the array from {@code offset}. */
    public static CharBuffer slice(char[] array, int offset) {
        return slice(CharBuffer.wrap(array), offset);
    }

    /** Returns a view of the buffer from {@code offset}, and leaves the buffer's position there. */
    public static ShortBuffer slice(ShortBuffer buf, int offset) {
        return buf.clear().position(offset).slice();
    }

    /** Returns a view of the array from {@code offset}. */
    public static ShortBuffer slice(short[] array, int offset) {
        return slice(ShortBuffer.wrap(array), offset);
    }

    /** Returns a view of the buffer from {@code offset}, and leaves the buffer's position there. */
    public static IntBuffer slice(IntBuffer buf, int offset) {
        return buf.clear().position(offset).slice();
    }

    /** Returns a view of the array from {@code offset}. */
    public static IntBuffer slice(int[] array, int offset) {
        return slice(IntBuffer.wrap(array), offset);
    }

    /** Returns a view of the buffer from {@code offset}, and leaves the buffer's position there. */
    public static LongBuffer slice(LongBuffer buf, int offset) {
        return buf.clear().position(offset).slice();
    }

    /** Returns a view of the array from {@code offset}. */
    public static LongBuffer slice(long[] array, int offset) {
        return slice(LongBuffer.wrap(array), offset);
    }

    /** Returns a view of the buffer from {@code offset}, and leaves the buffer's position there. */
    public static FloatBuffer slice(FloatBuffer buf, int offset) {
        return buf.clear().position(offset).slice();
    }

    /** Returns a view of the array from {@code offset}. */
    public static FloatBuffer slice(float[] array, int offset) {
        return slice(FloatBuffer.wrap(array), offset);
    }

    /** Returns a view of the buffer from {@code offset}, and leaves the buffer's position there. */
    public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
        return buf.clear().position(offset).slice();
    }

    /** Returns a view of the array from {@code offset}. */
    public static DoubleBuffer slice(double[] array, int offset) {
        return slice(DoubleBuffer.wrap(array), offset);
    }
}
