package io.jbtl.bootstrap.pmi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/**
 * A socket that this process has by its number. Java can open no such thing, so this calls C's {@code recv} and {@code send}, which also refuse a number
 * that has since been given to a file. One thread may read while another writes.
 */
final class InheritedSocket implements ByteChannel {
    private static final FunctionDescriptor SIGNATURE =
            FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);

    private final int descriptor;
    private final MethodHandle recv = function("recv");
    private final MethodHandle send = function("send");

    InheritedSocket(int descriptor) {
        this.descriptor = descriptor;
    }

    private static MethodHandle function(String name) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), SIGNATURE);
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int count = transfer(recv, into);
        return count == 0 ? -1 : count;
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        return transfer(send, from);
    }

    private int transfer(MethodHandle function, ByteBuffer buffer) throws IOException {
        long count;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = MemorySegment.ofBuffer(buffer);
            MemorySegment copy = arena.allocate(bytes.byteSize()).copyFrom(bytes);
            count = (long) function.invokeExact(descriptor, copy, copy.byteSize(), 0);
            bytes.copyFrom(copy);
        } catch (Throwable e) {
            throw new IOException("cannot call the system: " + e, e);
        }
        if (count < 0) {
            throw new IOException(
                    "it is no open socket. A wrapper that starts this process must pass its file descriptors on");
        }
        buffer.position(buffer.position() + (int) count);
        return (int) count;
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    /** The launcher takes a close for the process's end. */
    @Override
    public void close() {}
}
