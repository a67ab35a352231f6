package io.jbtl.bootstrap.pmix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.spi.BtlException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The calls of a PMIx client. Any thread may make them, and they block as they do in C. */
final class PmixClient {
    static final int MAX_BYTES = 16 << 20;
    private static final int GET_TIMEOUT_SECONDS = 30;

    private final PmixLibrary library;
    private final String namespace;
    private final int rank;
    /** Finalizing frees what calls in progress use. */
    private final ReadWriteLock inUse = new ReentrantReadWriteLock();

    private boolean finalized;

    /** Connects to the launcher. */
    PmixClient(PmixLibrary library) {
        this.library = library;
        try (Arena arena = Arena.ofConfined()) {
            long self = CMemory.allocate(arena, PmixAbi.PROC_SIZE);
            int status = call("PMIx_Init", self, 0, 0);
            if (status != PmixAbi.PMIX_SUCCESS) {
                throw new BtlException("PMIX_RANK is set, but the launcher (PMIx "
                        + System.getenv().getOrDefault("PMIX_VERSION", "of unknown version") + ") does not answer "
                        + library + ": PMIx_Init says " + describe(status) + ". Start this process with mpirun or srun"
                        + " --mpi=pmix, and if it was, set JBTL_PMIX_LIB to the launcher's libpmix.so.2.");
            }
            namespace = CMemory.string(self + PmixAbi.PROC_NSPACE, PmixAbi.PROC_RANK - 1);
            rank = CMemory.at(self, PmixAbi.PROC_SIZE).getInt(PmixAbi.PROC_RANK);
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
            long value = CMemory.allocate(arena, PmixAbi.VALUE_SIZE);
            CMemory.at(value, PmixAbi.VALUE_SIZE)
                    .putShort(PmixAbi.VALUE_TYPE, PmixAbi.PMIX_BYTE_OBJECT)
                    .putLong(PmixAbi.VALUE_DATA, CMemory.copy(arena, bytes))
                    .putLong(PmixAbi.VALUE_BYTE_COUNT, bytes.length);
            check("PMIx_Put", PmixAbi.PMIX_GLOBAL, CMemory.copy(arena, key), value);
            check("PMIx_Commit");
        }
    }

    /** Waits for all ranks, and lets the launchers share their values among themselves. */
    void fence() {
        try (Arena arena = Arena.ofConfined()) {
            long info = CMemory.allocate(arena, PmixAbi.INFO_SIZE);
            infoData(info, PmixAbi.PMIX_COLLECT_DATA, PmixAbi.PMIX_BOOL).put((byte) 1);
            check("PMIx_Fence", 0, 0, info, 1);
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
            long proc = CMemory.allocate(arena, PmixAbi.PROC_SIZE);
            CMemory.at(proc, PmixAbi.PROC_SIZE)
                    .put(PmixAbi.PROC_NSPACE, namespace.getBytes(UTF_8))
                    .putInt(PmixAbi.PROC_RANK, of);
            long infos = CMemory.allocate(arena, 2L * PmixAbi.INFO_SIZE);
            infoData(infos, PmixAbi.PMIX_IMMEDIATE, PmixAbi.PMIX_BOOL).put((byte) (immediate ? 1 : 0));
            infoData(infos + PmixAbi.INFO_SIZE, PmixAbi.PMIX_TIMEOUT, PmixAbi.PMIX_INT)
                    .putInt(GET_TIMEOUT_SECONDS);
            long result = CMemory.allocate(arena, Long.BYTES);
            int status = call("PMIx_Get", proc, CMemory.copy(arena, key), infos, 2, result);
            long value = CMemory.at(result, Long.BYTES).getLong();
            if (status != PmixAbi.PMIX_SUCCESS || value == 0) {
                throw new BtlException(
                        "the launcher does not give " + name(of, key) + ": PMIx_Get says " + describe(status));
            }
            return take(value, type, of, key);
        }
    }

    /** Copies a value out, and frees it. */
    private static byte[] take(long address, short type, int of, String key) {
        ByteBuffer value = CMemory.at(address, PmixAbi.VALUE_SIZE);
        long owned = 0;
        try {
            short actual = value.getShort(PmixAbi.VALUE_TYPE);
            if (actual != type) {
                throw new BtlException("PMIx gives " + name(of, key) + " as type " + actual + ", not " + type);
            }
            if (type == PmixAbi.PMIX_UINT32) {
                return ByteBuffer.allocate(Integer.BYTES)
                        .putInt(value.getInt(PmixAbi.VALUE_DATA))
                        .array();
            }
            owned = value.getLong(PmixAbi.VALUE_DATA);
            if (owned == 0 || type == PmixAbi.PMIX_STRING) {
                return CMemory.string(owned, MAX_BYTES).getBytes(UTF_8);
            }
            long count = value.getLong(PmixAbi.VALUE_BYTE_COUNT);
            if (count < 0 || count > MAX_BYTES) {
                throw new BtlException(name(of, key) + " has " + count + " bytes, and the limit is " + MAX_BYTES);
            }
            return CMemory.bytes(owned, (int) count);
        } finally {
            PmixLibrary.free(owned);
            PmixLibrary.free(address);
        }
    }

    private static String name(int of, String key) {
        return of == PmixAbi.PMIX_RANK_WILDCARD ? key : key + " of rank " + of;
    }

    void abort(int status, String message) {
        try (Arena arena = Arena.ofConfined()) {
            check("PMIx_Abort", status, CMemory.copy(arena, message), 0, 0);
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

    /** Writes the key and the type of a {@code pmix_info_t}, and returns it positioned at its data. */
    private static ByteBuffer infoData(long info, String key, short type) {
        return CMemory.at(info, PmixAbi.INFO_SIZE)
                .put(PmixAbi.INFO_KEY, key.getBytes(UTF_8))
                .putShort(PmixAbi.INFO_VALUE + PmixAbi.VALUE_TYPE, type)
                .position(PmixAbi.INFO_VALUE + PmixAbi.VALUE_DATA);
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
            return (int) library.call(function, arguments);
        } finally {
            inUse.readLock().unlock();
        }
    }

    private String describe(int status) {
        return library.text("PMIx_Error_string", status);
    }
}
