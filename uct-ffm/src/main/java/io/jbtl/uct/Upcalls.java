package io.jbtl.uct;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * The callbacks that UCT is given. Stubs are slow to make, so the process has one of each, all of one signature (see
 * {@link Native}), and the callback's argument says which iface is meant. An exception that escaped would end the JVM.
 */
final class Upcalls {
    /** What {@link Pack}'s argument points to: an address and a length. */
    static final int PACK_SOURCE = 0;

    static final int PACK_LENGTH = 8;
    static final int PACK_SIZE = 16;

    // Each stub has a class of its own, so that it is made on first use and is a constant afterwards.

    static final class ActiveMessage {
        static final long STUB = stub("activeMessage");
    }

    static final class EpError {
        static final long STUB = stub("error");
    }

    static final class Pack {
        static final long STUB = stub("pack");
    }

    /** An unpack callback takes (argument, data, length), and our argument is the destination. */
    static final class Unpack {
        static final long STUB = Native.libc("memcpy").address();
    }

    private Upcalls() {}

    static long activeMessage(long argument, long data, long length) {
        UctIface iface = IfaceTable.get(argument);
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
        UctIface iface = IfaceTable.get(argument);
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
