package io.jbtl.mpj;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import mpjbuf.Buffer;
import mpjdev.Status;
import org.jspecify.annotations.Nullable;

/** The device from one {@code MPI.Init} to its {@code MPI.Finalize}. Any thread may call it. */
final class DeviceEngine {
    private final Btl btl;
    private final Mpi mpi;
    private final DeviceProgress progress;
    private final DeviceSendBuffer bufferedSends;
    private final Map<Integer, Team> worlds = new ConcurrentHashMap<>();

    private DeviceEngine(Btl btl) {
        this.btl = btl;
        this.mpi = Mpi.open(btl, Threading.MULTIPLE);
        this.progress = new DeviceProgress(mpi);
        this.bufferedSends = new DeviceSendBuffer(btl.params(), progress);
    }

    static DeviceEngine open() {
        Btl btl = Btl.open();
        try {
            return new DeviceEngine(btl);
        } catch (RuntimeException | Error e) {
            btl.close();
            throw e;
        }
    }

    int rank() {
        return btl.rank();
    }

    int size() {
        return btl.size();
    }

    DeviceProgress progress() {
        return progress;
    }

    Route route(int rank) {
        return mpi.world().route(rank);
    }

    private Team world(int context) {
        Team world = worlds.get(context);
        return world != null ? world : worlds.computeIfAbsent(context, _ -> mpi.world(MpjIds.world(context)));
    }

    @SuppressWarnings("ByteBufferBackingArray") // The array is used only where the view covers all of it.
    DeviceRequest send(Buffer buffer, int destination, int tag, int context, boolean synchronous) {
        ByteBuffer message = MpjMessageFormat.encode(buffer, tag < 0, synchronous ? 0 : bufferedSends.longest());
        // A view has an array too, if the program attached a heap buffer for Bsend.
        boolean wholeArray = message.hasArray() && message.array().length == message.limit();
        Span span = Span.of(wholeArray ? message.array() : message);
        Team world = world(context);
        Status status = new Status(0, tag, -1);
        if (synchronous) {
            return new DeviceRequest(progress, world.issend(span, destination, MpjIds.sentTag(tag)), null, status);
        }
        var request = world.isend(span, destination, MpjIds.sentTag(tag));
        boolean kept = !request.isDone() && wholeArray && bufferedSends.keep(request, message.limit());
        return new DeviceRequest(progress, kept ? null : request, null, status);
    }

    DeviceRequest receive(Buffer buffer, int source, int tag, int context, Status status) {
        ReceiveTarget target = new ReceiveTarget(buffer);
        return new DeviceRequest(progress, world(context).irecv(target, source, MpjIds.wantedTag(tag)), target, status);
    }

    Status probe(int source, int tag, int context) {
        var found = io.jbtl.mpi.Status.create();
        world(context).probe(source, MpjIds.wantedTag(tag), found);
        return describe(found);
    }

    @Nullable
    Status iprobe(int source, int tag, int context) {
        var found = io.jbtl.mpi.Status.create();
        return progress.polled(world(context).iprobe(source, MpjIds.wantedTag(tag), found)) ? describe(found) : null;
    }

    private static Status describe(io.jbtl.mpi.Status found) {
        return MpjMessageFormat.describe(found, MpjMessageFormat.head(found.firstWord()), new Status(-1, 0, -1));
    }

    /** Every rank has reached {@code MPI.Finalize}, so nobody waits for an unfinished operation, and it only warns. */
    void close() {
        try (btl) {
            mpi.close();
        } catch (BtlException e) {
            System.getLogger("io.jbtl").log(Level.WARNING, "rank " + rank() + ": at MPI.Finalize, " + e.getMessage());
        }
    }
}
