package io.jbtl.mpj;

import io.jbtl.mpi.internal.RankLocal;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import java.util.stream.IntStream;
import mpjbuf.Buffer;
import mpjdev.Request;
import mpjdev.Status;
import org.jspecify.annotations.Nullable;
import xdev.Device;
import xdev.ProcessID;
import xdev.XDevException;

/**
 * MPJ Express's device on jbtl's MPI core. {@code init} opens a layer and {@code finish} closes it. A fault of the
 * transport or of a peer is a {@link BtlException}, which MPJ Express passes on, mostly inside an {@code MPIException}.
 *
 * <p>Any number of threads may call it. A buffer is the device's until its call returns, or its request has ended.
 */
public class JbtlDevice implements Device {
    private volatile @Nullable DeviceEngine engine;

    /** Makes a device that is not open yet. */
    public JbtlDevice() {}

    /** Opens the layer, unless it is open. The launcher says who this rank is, so the arguments are not used. */
    @Override
    public final synchronized ProcessID[] init(String[] args) {
        if (engine == null) {
            engine = DeviceEngine.open();
            System.setProperty(RankLocal.STATE_PROPERTY + open().rank(), "initialized");
        }
        return IntStream.range(0, open().size()).mapToObj(MpjIds::process).toArray(ProcessID[]::new);
    }

    @Override
    public final synchronized void finish() {
        DeviceEngine closing = open();
        engine = null;
        System.setProperty(RankLocal.STATE_PROPERTY + closing.rank(), "finalized");
        closing.close();
    }

    /** Returns what carries the messages to a rank of the world. */
    public final Route route(int rank) {
        return open().route(rank);
    }

    private DeviceEngine open() {
        DeviceEngine open = engine;
        if (open == null) {
            throw new XDevException("MPI is used after MPI.Finalize. After another MPI.Init, make new communicators.");
        }
        return open;
    }

    @Override
    public final ProcessID id() {
        return MpjIds.process(open().rank());
    }

    @Override
    public final int getSendOverhead() {
        return 0;
    }

    @Override
    public final int getRecvOverhead() {
        return 0;
    }

    @Override
    public final Request isend(Buffer buffer, ProcessID destination, int tag, int context) {
        return open().send(buffer, MpjIds.rank(destination), tag, context, false);
    }

    @Override
    public final void send(Buffer buffer, ProcessID destination, int tag, int context) {
        isend(buffer, destination, tag, context).iwait();
    }

    @Override
    public final Request issend(Buffer buffer, ProcessID destination, int tag, int context) {
        return open().send(buffer, MpjIds.rank(destination), tag, context, true);
    }

    @Override
    public final void ssend(Buffer buffer, ProcessID destination, int tag, int context) {
        issend(buffer, destination, tag, context).iwait();
    }

    @Override
    public final Request irecv(Buffer buffer, ProcessID source, int tag, int context, @Nullable Status status) {
        Status filled = status != null ? status : new Status(-1, tag, -1);
        return open().receive(buffer, MpjIds.rank(source), tag, context, filled);
    }

    @Override
    public final Status recv(Buffer buffer, ProcessID source, int tag, int context) {
        return irecv(buffer, source, tag, context, null).iwait();
    }

    @Override
    public final Status probe(ProcessID source, int tag, int context) {
        return open().probe(MpjIds.rank(source), tag, context);
    }

    @Override
    public final @Nullable Status iprobe(ProcessID source, int tag, int context) {
        return open().iprobe(MpjIds.rank(source), tag, context);
    }

    /** The destination is always this process; it matters only to MPJ Express's hybrid device. */
    @Override
    public final @Nullable Status iprobe(ProcessID source, ProcessID destination, int tag, int context) {
        return iprobe(source, tag, context);
    }

    /** Only MPJ Express's hybrid device calls this, and only on the devices that it has made. */
    @Override
    public final Status iprobeAndFetch(ProcessID source, ProcessID destination, int tag, int context, Buffer buffer) {
        throw new XDevException("iprobeAndFetch is for MPJ Express's hybrid device: use iprobe and recv");
    }

    @Override
    public final Request peek() {
        return open().progress().awaitTested();
    }
}
