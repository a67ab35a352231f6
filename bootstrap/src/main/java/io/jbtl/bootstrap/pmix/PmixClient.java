package io.jbtl.bootstrap.pmix;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.spi.BtlException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The calls of a PMIx client. Any thread may make them, and they block as they do in C. */
final class PmixClient {
    static final int MAX_BYTES = 16 << 20;
    private static final int GET_TIMEOUT_SECONDS = 30;

    /**
     * Linking a signature costs milliseconds, so one serves all: on 64-bit Linux an integer or a pointer takes a whole
     * register, and a function ignores those that it does not declare.
     */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private final SymbolLookup library;
    private final MemorySegment free;
    private final String namespace;
    private final int rank;
    /** Finalizing frees what calls in progress use. */
    private final ReadWriteLock inUse = new ReentrantReadWriteLock();

    private boolean finalized;

    /** Connects to the launcher. */
    PmixClient(SymbolLookup library) {
        this.library = library;
        try (Arena arena = Arena.ofConfined()) {
            // The linker's own look-up would miss an allocator that LD_PRELOAD put in libc's place.
            MemorySegment dlsym = Linker.nativeLinker().defaultLookup().findOrThrow("dlsym");
            free = MemorySegment.ofAddress(
                    invoke(dlsym, 0, arena.allocateFrom("free").address()));
            MemorySegment self = arena.allocate(PmixAbi.PROC_SIZE, 8);
            int status = call("PMIx_Init", self.address(), 0, 0);
            if (status != PmixAbi.PMIX_SUCCESS) {
                throw new BtlException("PMIX_RANK is set, but the launcher does not answer: PMIx_Init says "
                        + describe(status) + ". Start this process with mpirun or srun --mpi=pmix, and if it was, set"
                        + " JBTL_PMIX_LIB to the launcher's libpmix.so.2.");
            }
            namespace = self.getString(PmixAbi.PROC_NSPACE);
            rank = self.get(JAVA_INT, PmixAbi.PROC_RANK);
        }
    }

    String namespace() {
        return namespace;
    }

    int rank() {
        return rank;
    }

    /** Hands a value to the launcher, for other ranks to get after the next fence. */
    void publish(String key, byte[] bytes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(PmixAbi.VALUE_SIZE, 8);
            value.set(JAVA_SHORT, PmixAbi.VALUE_TYPE, PmixAbi.PMIX_BYTE_OBJECT);
            value.set(ADDRESS, PmixAbi.VALUE_DATA, arena.allocateFrom(JAVA_BYTE, bytes));
            value.set(JAVA_LONG, PmixAbi.VALUE_BYTE_COUNT, bytes.length);
            check("PMIx_Put", PmixAbi.PMIX_GLOBAL, arena.allocateFrom(key).address(), value.address());
            check("PMIx_Commit");
        }
    }

    /** Waits for all ranks, and lets the launchers share their values among themselves. */
    void fence() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(PmixAbi.INFO_SIZE, 8);
            setFlag(info, PmixAbi.PMIX_COLLECT_DATA, true);
            check("PMIx_Fence", 0, 0, info.address(), 1);
        }
    }

    byte[] getBytes(int of, String key) {
        return get(of, key, PmixAbi.PMIX_BYTE_OBJECT, false);
    }

    /** Whether a rank of this machine has published {@code key} yet. */
    boolean hasPublished(int of, String key) {
        try {
            get(of, key, PmixAbi.PMIX_BYTE_OBJECT, true);
            return true;
        } catch (BtlException _) {
            return false;
        }
    }

    String getString(int of, String key) {
        return new String(get(of, key, PmixAbi.PMIX_STRING, true), UTF_8);
    }

    int getInt(int of, String key) {
        return ByteBuffer.wrap(get(of, key, PmixAbi.PMIX_UINT32, true)).getInt();
    }

    /** Even after a fence, Open MPI's launcher may have to ask another machine, which {@code immediate} forbids. */
    private byte[] get(int of, String key, short type, boolean immediate) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment proc = arena.allocate(PmixAbi.PROC_SIZE, 8);
            proc.setString(PmixAbi.PROC_NSPACE, namespace);
            proc.set(JAVA_INT, PmixAbi.PROC_RANK, of);
            MemorySegment infos = arena.allocate(2 * PmixAbi.INFO_SIZE, 8);
            setFlag(infos, PmixAbi.PMIX_IMMEDIATE, immediate);
            data(infos.asSlice(PmixAbi.INFO_SIZE), PmixAbi.PMIX_TIMEOUT, PmixAbi.PMIX_INT)
                    .set(JAVA_INT, 0, GET_TIMEOUT_SECONDS);
            MemorySegment result = arena.allocate(ADDRESS);
            int status = call(
                    "PMIx_Get",
                    proc.address(),
                    arena.allocateFrom(key).address(),
                    infos.address(),
                    2,
                    result.address());
            String what = key + (of == PmixAbi.PMIX_RANK_WILDCARD ? "" : " of rank " + of);
            if (status != PmixAbi.PMIX_SUCCESS || result.get(JAVA_LONG, 0) == 0) {
                throw new BtlException("the launcher does not give " + what + ": PMIx_Get says " + describe(status));
            }
            return take(result.get(ADDRESS, 0).reinterpret(PmixAbi.VALUE_SIZE), type, what);
        }
    }

    /** Copies a value out, and frees it. */
    private byte[] take(MemorySegment value, short type, String what) {
        long owned = 0;
        try {
            short actual = value.get(JAVA_SHORT, PmixAbi.VALUE_TYPE);
            if (actual != type) {
                throw new BtlException("PMIx gives " + what + " as type " + actual + ", not " + type);
            }
            if (type == PmixAbi.PMIX_UINT32) {
                return ByteBuffer.allocate(4)
                        .putInt(value.get(JAVA_INT, PmixAbi.VALUE_DATA))
                        .array();
            }
            owned = value.get(JAVA_LONG, PmixAbi.VALUE_DATA);
            if (owned == 0) {
                return new byte[0];
            }
            if (type == PmixAbi.PMIX_STRING) {
                return string(owned).getBytes(UTF_8);
            }
            long count = value.get(JAVA_LONG, PmixAbi.VALUE_BYTE_COUNT);
            if (count < 0 || count > MAX_BYTES) {
                throw new BtlException(what + " has " + count + " bytes, and the limit is " + MAX_BYTES);
            }
            return MemorySegment.ofAddress(owned).reinterpret(count).toArray(JAVA_BYTE);
        } finally {
            invoke(free, owned);
            invoke(free, value.address());
        }
    }

    void abort(int status, String message) {
        try (Arena arena = Arena.ofConfined()) {
            check("PMIx_Abort", status, arena.allocateFrom(message).address(), 0, 0);
        }
    }

    /** Tells the launcher that this rank ends in order, unless a call is still in progress. */
    void finish() {
        if (inUse.writeLock().tryLock()) {
            try {
                call("PMIx_Finalize", 0, 0);
                finalized = true;
            } finally {
                inUse.writeLock().unlock();
            }
        }
    }

    private static void setFlag(MemorySegment info, String key, boolean flag) {
        data(info, key, PmixAbi.PMIX_BOOL).set(JAVA_BOOLEAN, 0, flag);
    }

    private static MemorySegment data(MemorySegment info, String key, short type) {
        info.setString(PmixAbi.INFO_KEY, key);
        info.set(JAVA_SHORT, PmixAbi.INFO_VALUE + PmixAbi.VALUE_TYPE, type);
        return info.asSlice(PmixAbi.INFO_VALUE + PmixAbi.VALUE_DATA);
    }

    private void check(String function, long... arguments) {
        int status = call(function, arguments);
        if (status != PmixAbi.PMIX_SUCCESS) {
            throw new BtlException(function + " failed on rank " + rank + ": " + describe(status));
        }
    }

    private int call(String function, long... arguments) {
        inUse.readLock().lock();
        try {
            if (finalized) {
                throw new BtlException("this rank has left its launcher, because the JVM is shutting down");
            }
            return (int) invoke(library.findOrThrow(function), arguments);
        } finally {
            inUse.readLock().unlock();
        }
    }

    private String describe(int status) {
        return string(invoke(library.findOrThrow("PMIx_Error_string"), status));
    }

    private static String string(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    private static long invoke(MemorySegment function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, 5);
        try {
            return (long) CALL.invokeExact(function, a[0], a[1], a[2], a[3], a[4]);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
