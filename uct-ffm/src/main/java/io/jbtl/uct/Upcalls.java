package io.jbtl.uct;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The callbacks that UCT is given. Stubs are slow to make, so the process has one of each, all of one signature (see
 * {@link Native}), and the callback's argument says which iface is meant. An exception that escaped would end the JVM.
 */
final class Upcalls {
    /** What {@link #PACK}'s argument points to: an address and a length. */
    static final int PACK_SOURCE = 0;

    static final int PACK_LENGTH = 8;
    static final int PACK_SIZE = 16;

    static final long ACTIVE_MESSAGE = stub("activeMessage");
    static final long ERROR = stub("error");
    static final long PACK = stub("pack");

    /** An unpack callback takes (argument, data, length), and our argument is the destination. */
    static final long UNPACK = Native.libc("memcpy").address();

    private static volatile @Nullable UctIface[] ifaces = new UctIface[16];

    private Upcalls() {}

    /** Returns the argument for {@link #ERROR}; adding an AM id gives the one for {@link #ACTIVE_MESSAGE}. */
    static synchronized long register(UctIface iface) {
        int index = Arrays.asList(ifaces).indexOf(null);
        @Nullable UctIface[] table = ifaces;
        if (index < 0) {
            index = table.length;
            table = Arrays.copyOf(table, 2 * index);
        }
        table[index] = iface;
        ifaces = table;
        return (long) index * Uct.AM_ID_MAX;
    }

    static synchronized void unregister(long argument) {
        ifaces[(int) (argument / Uct.AM_ID_MAX)] = null;
    }

    private static UctIface iface(long argument) {
        // An iface is registered from before it is opened until after it is closed.
        return Objects.requireNonNull(ifaces[(int) (argument / Uct.AM_ID_MAX)]);
    }

    static long activeMessage(long argument, long data, long length) {
        UctIface iface = iface(argument);
        UctWorker worker = iface.worker;
        worker.callbackDepth++;
        try {
            iface.deliver((int) argument & (Uct.AM_ID_MAX - 1), data, (int) length);
        } catch (Throwable t) {
            worker.keep(t);
        }
        worker.callbackDepth--;
        return Ucs.OK;
    }

    static long error(long argument, long ep, long status) {
        UctIface iface = iface(argument);
        UctWorker worker = iface.worker;
        worker.callbackDepth++;
        try {
            iface.fail(ep, (byte) status);
        } catch (Throwable t) {
            worker.keep(t);
        }
        worker.callbackDepth--;
        // Anything else makes UCT abort the process.
        return Ucs.OK;
    }

    static long pack(long destination, long argument, long unused) {
        long length = RawMemory.getLong(argument + PACK_LENGTH);
        try {
            MemorySegment.copy(
                    RawMemory.ALL, RawMemory.getLong(argument + PACK_SOURCE), RawMemory.ALL, destination, length);
            return length;
        } catch (Throwable t) {
            // The sender compares the lengths and reports it.
            return 0;
        }
    }

    private static long stub(String method) {
        MethodType type = MethodType.methodType(long.class, long.class, long.class, long.class);
        try {
            return Linker.nativeLinker()
                    .upcallStub(
                            MethodHandles.lookup().findStatic(Upcalls.class, method, type),
                            Native.longs(3),
                            Arena.global())
                    .address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(method, e);
        }
    }
}
