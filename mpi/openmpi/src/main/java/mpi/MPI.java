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
    public static final int THREAD_SINGLE = 0;

    /** A level of thread support. */
    public static final int THREAD_FUNNELED = 1;

    /** A level of thread support. */
    public static final int THREAD_SERIALIZED = 2;

    /** A level of thread support. */
    public static final int THREAD_MULTIPLE = 3;

    /** A kind of topology. */
    public static final int GRAPH = 2;

    /** A kind of topology. */
    public static final int DIST_GRAPH = 3;

    /** A kind of topology. */
    public static final int CART = 1;

    /** A wildcard of a receive. */
    public static final int ANY_SOURCE = -1;

    /** A wildcard of a receive. */
    public static final int ANY_TAG = -1;

    /** The rank of no process. */
    public static final int PROC_NULL = -2;

    /** No rank, color, count or index. */
    public static final int UNDEFINED = -32766;

    /** A result of a comparison. */
    public static final int IDENT = 0;

    /** A result of a comparison. */
    public static final int CONGRUENT = 1;

    /** A result of a comparison. */
    public static final int SIMILAR = 2;

    /** A result of a comparison. */
    public static final int UNEQUAL = 3;

    /** The key of a predefined attribute of the world. */
    public static final int TAG_UB = 0;

    /** The key of a predefined attribute of the world. */
    public static final int HOST = 1;

    /** The key of a predefined attribute of the world. */
    public static final int IO = 2;

    /** The key of a predefined attribute of the world. */
    public static final int WTIME_IS_GLOBAL = 3;

    /** The key of a predefined attribute of the world. */
    public static final int APPNUM = 4;

    /** The key of a predefined attribute of the world. */
    public static final int LASTUSEDCODE = 5;

    /** The key of a predefined attribute of the world. */
    public static final int UNIVERSE_SIZE = 6;

    /** The key of a predefined attribute of a window. */
    public static final int WIN_BASE = 7;

    /** The key of a predefined attribute of a window. */
    public static final int WIN_SIZE = 8;

    /** The key of a predefined attribute of a window. */
    public static final int WIN_DISP_UNIT = 9;

    /** Part of the version of the MPI standard. */
    public static final int VERSION = 3;

    /** Part of the version of the MPI standard. */
    public static final int SUBVERSION = 1;

    /** What the root gives in a collective of an intercommunicator. */
    public static final int ROOT = -4;

    /** No attribute key. */
    public static final int KEYVAL_INVALID = -1;

    /** What to allow for each buffered send beyond its data. */
    public static final int BSEND_OVERHEAD = 128;

    /** The most characters in such a text. */
    public static final int MAX_OBJECT_NAME = 64;

    /** The most characters in such a text. */
    public static final int MAX_PORT_NAME = 1024;

    /** The most characters in such a text. */
    public static final int MAX_DATAREP_STRING = 128;

    /** The most characters in such a text. */
    public static final int MAX_INFO_KEY = 36;

    /** The most characters in such a text. */
    public static final int MAX_INFO_VAL = 256;

    /** An order of an array in memory. */
    public static final int ORDER_C = 0;

    /** An order of an array in memory. */
    public static final int ORDER_FORTRAN = 1;

    /** A distribution of an array. */
    public static final int DISTRIBUTE_BLOCK = 0;

    /** A distribution of an array. */
    public static final int DISTRIBUTE_CYCLIC = 1;

    /** A distribution of an array. */
    public static final int DISTRIBUTE_NONE = 2;

    /** A distribution of an array. */
    public static final int DISTRIBUTE_DFLT_DARG = -1;

    /** A flag for opening a file. */
    public static final int MODE_CREATE = 1;

    /** A flag for opening a file. */
    public static final int MODE_RDONLY = 2;

    /** A flag for opening a file. */
    public static final int MODE_WRONLY = 4;

    /** A flag for opening a file. */
    public static final int MODE_RDWR = 8;

    /** A flag for opening a file. */
    public static final int MODE_DELETE_ON_CLOSE = 16;

    /** A flag for opening a file. */
    public static final int MODE_UNIQUE_OPEN = 32;

    /** A flag for opening a file. */
    public static final int MODE_EXCL = 64;

    /** A flag for opening a file. */
    public static final int MODE_APPEND = 128;

    /** A flag for opening a file. */
    public static final int MODE_SEQUENTIAL = 256;

    /** A view that starts at the shared file pointer. */
    public static final int DISPLACEMENT_CURRENT = -54278278;

    /** What a file position is measured from. */
    public static final int SEEK_SET = 600;

    /** What a file position is measured from. */
    public static final int SEEK_CUR = 602;

    /** What a file position is measured from. */
    public static final int SEEK_END = 604;

    /** An assertion about an epoch of a window. */
    public static final int MODE_NOCHECK = 1;

    /** An assertion about an epoch of a window. */
    public static final int MODE_NOPRECEDE = 2;

    /** An assertion about an epoch of a window. */
    public static final int MODE_NOPUT = 4;

    /** An assertion about an epoch of a window. */
    public static final int MODE_NOSTORE = 8;

    /** An assertion about an epoch of a window. */
    public static final int MODE_NOSUCCEED = 16;

    /** A kind of lock of a window. */
    public static final int LOCK_EXCLUSIVE = 1;

    /** A kind of lock of a window. */
    public static final int LOCK_SHARED = 2;

    /** No error. */
    public static final int SUCCESS = 0;

    /** An error class. */
    public static final int ERR_BUFFER = 1;

    /** An error class. */
    public static final int ERR_COUNT = 2;

    /** An error class. */
    public static final int ERR_TYPE = 3;

    /** An error class. */
    public static final int ERR_TAG = 4;

    /** An error class. */
    public static final int ERR_COMM = 5;

    /** An error class. */
    public static final int ERR_RANK = 6;

    /** An error class. */
    public static final int ERR_REQUEST = 7;

    /** An error class. */
    public static final int ERR_ROOT = 8;

    /** An error class. */
    public static final int ERR_GROUP = 9;

    /** An error class. */
    public static final int ERR_OP = 10;

    /** An error class. */
    public static final int ERR_TOPOLOGY = 11;

    /** An error class. */
    public static final int ERR_DIMS = 12;

    /** An error class. */
    public static final int ERR_ARG = 13;

    /** An error class. */
    public static final int ERR_UNKNOWN = 14;

    /** An error class. */
    public static final int ERR_TRUNCATE = 15;

    /** An error class. */
    public static final int ERR_OTHER = 16;

    /** An error class. */
    public static final int ERR_INTERN = 17;

    /** An error class. */
    public static final int ERR_IN_STATUS = 18;

    /** An error class. */
    public static final int ERR_PENDING = 19;

    /** An error class. */
    public static final int ERR_ACCESS = 20;

    /** An error class. */
    public static final int ERR_AMODE = 21;

    /** An error class. */
    public static final int ERR_ASSERT = 22;

    /** An error class. */
    public static final int ERR_BAD_FILE = 23;

    /** An error class. */
    public static final int ERR_BASE = 24;

    /** An error class. */
    public static final int ERR_CONVERSION = 25;

    /** An error class. */
    public static final int ERR_DISP = 26;

    /** An error class. */
    public static final int ERR_DUP_DATAREP = 27;

    /** An error class. */
    public static final int ERR_FILE_EXISTS = 28;

    /** An error class. */
    public static final int ERR_FILE_IN_USE = 29;

    /** An error class. */
    public static final int ERR_FILE = 30;

    /** An error class. */
    public static final int ERR_INFO_KEY = 31;

    /** An error class. */
    public static final int ERR_INFO_NOKEY = 32;

    /** An error class. */
    public static final int ERR_INFO_VALUE = 33;

    /** An error class. */
    public static final int ERR_INFO = 34;

    /** An error class. */
    public static final int ERR_IO = 35;

    /** An error class. */
    public static final int ERR_KEYVAL = 36;

    /** An error class. */
    public static final int ERR_LOCKTYPE = 37;

    /** An error class. */
    public static final int ERR_NAME = 38;

    /** An error class. */
    public static final int ERR_NO_MEM = 39;

    /** An error class. */
    public static final int ERR_NOT_SAME = 40;

    /** An error class. */
    public static final int ERR_NO_SPACE = 41;

    /** An error class. */
    public static final int ERR_NO_SUCH_FILE = 42;

    /** An error class. */
    public static final int ERR_PORT = 43;

    /** An error class. */
    public static final int ERR_PROC_ABORTED = 74;

    /** An error class. */
    public static final int ERR_QUOTA = 44;

    /** An error class. */
    public static final int ERR_READ_ONLY = 45;

    /** An error class. */
    public static final int ERR_RMA_CONFLICT = 46;

    /** An error class. */
    public static final int ERR_RMA_SYNC = 47;

    /** An error class. */
    public static final int ERR_SERVICE = 48;

    /** An error class. */
    public static final int ERR_SIZE = 49;

    /** An error class. */
    public static final int ERR_SPAWN = 50;

    /** An error class. */
    public static final int ERR_UNSUPPORTED_DATAREP = 51;

    /** An error class. */
    public static final int ERR_UNSUPPORTED_OPERATION = 52;

    /** An error class. */
    public static final int ERR_WIN = 53;

    /** An error class. */
    public static final int ERR_LASTCODE = 92;

    /** An error class. */
    public static final int ERR_SYSRESOURCE = -2;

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
    public static final Op MAX = SESSION.op("MPI.MAX", io.jbtl.mpi.Op.MAX);

    /** MPI's operation of this name. */
    public static final Op MIN = SESSION.op("MPI.MIN", io.jbtl.mpi.Op.MIN);

    /** MPI's operation of this name. */
    public static final Op SUM = SESSION.op("MPI.SUM", io.jbtl.mpi.Op.SUM);

    /** MPI's operation of this name. */
    public static final Op PROD = SESSION.op("MPI.PROD", io.jbtl.mpi.Op.PRODUCT);

    /** MPI's operation of this name. */
    public static final Op LAND = SESSION.op("MPI.LAND", io.jbtl.mpi.Op.LOGICAL_AND);

    /** MPI's operation of this name. */
    public static final Op BAND = SESSION.op("MPI.BAND", io.jbtl.mpi.Op.AND);

    /** MPI's operation of this name. */
    public static final Op LOR = SESSION.op("MPI.LOR", io.jbtl.mpi.Op.LOGICAL_OR);

    /** MPI's operation of this name. */
    public static final Op BOR = SESSION.op("MPI.BOR", io.jbtl.mpi.Op.OR);

    /** MPI's operation of this name. */
    public static final Op LXOR = SESSION.op("MPI.LXOR", io.jbtl.mpi.Op.LOGICAL_XOR);

    /** MPI's operation of this name. */
    public static final Op BXOR = SESSION.op("MPI.BXOR", io.jbtl.mpi.Op.XOR);

    /** MPI's operation of this name. */
    public static final Op REPLACE = SESSION.op("MPI.REPLACE", io.jbtl.mpi.Op.REPLACE);

    /** MPI's operation of this name. */
    public static final Op NO_OP = SESSION.op("MPI.NO_OP", io.jbtl.mpi.Op.NO_OP);

    /** MPI's operation of this name. */
    public static final Op MINLOC = SESSION.op("MPI.MINLOC", io.jbtl.mpi.Op.MIN_LOC);

    /** MPI's operation of this name. */
    public static final Op MAXLOC = SESSION.op("MPI.MAXLOC", io.jbtl.mpi.Op.MAX_LOC);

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
    public static final Datatype FLOAT_COMPLEX = SESSION.datatype("FLOAT_COMPLEX");

    /** A real and an imaginary part. */
    public static final Datatype DOUBLE_COMPLEX = SESSION.datatype("DOUBLE_COMPLEX");

    /** A value and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype INT2 = SESSION.datatype("INT2");

    /** A value and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype SHORT_INT = SESSION.datatype("SHORT_INT");

    /** A value and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype LONG_INT = SESSION.datatype("LONG_INT");

    /** A value and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype FLOAT_INT = SESSION.datatype("FLOAT_INT");

    /** A value and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype DOUBLE_INT = SESSION.datatype("DOUBLE_INT");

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
