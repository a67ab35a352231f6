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
final class Station {
    private final Btl btl;
    private final Mpi mpi;
    private final Waits waits;
    private final Outbox outbox;
    private final Map<Integer, Team> worlds = new ConcurrentHashMap<>();

    private Station(Btl btl) {
        this.btl = btl;
        this.mpi = Mpi.open(btl, Threading.MULTIPLE);
        this.waits = new Waits(mpi);
        this.outbox = new Outbox(btl.params(), waits);
    }

    static Station open() {
        Btl btl = Btl.open();
        try {
            Station station = new Station(btl);
            station.waits.start();
            return station;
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

    Waits waits() {
        return waits;
    }

    Route route(int rank) {
        return mpi.world().route(rank);
    }

    private Team world(int context) {
        Team world = worlds.get(context);
        return world != null ? world : worlds.computeIfAbsent(context, _ -> mpi.world(Names.world(context)));
    }

    @SuppressWarnings("ByteBufferBackingArray") // The array is used only where the view covers all of it.
    Transfer send(Buffer buffer, int destination, int tag, int context, boolean synchronous) {
        ByteBuffer message = Packet.encode(buffer, tag < 0, synchronous ? 0 : outbox.longest());
        // A view has an array too, if the program attached a heap buffer for Bsend.
        boolean wholeArray = message.hasArray() && message.array().length == message.limit();
        Span span = Span.of(wholeArray ? message.array() : message);
        Team world = world(context);
        Status status = new Status(0, tag, -1);
        if (synchronous) {
            return new Transfer(waits, world.issend(span, destination, Names.sentTag(tag)), null, status);
        }
        var request = world.isend(span, destination, Names.sentTag(tag));
        boolean kept = !request.isDone() && wholeArray && outbox.keep(request, message.limit());
        return new Transfer(waits, kept ? null : request, null, status);
    }

    Transfer receive(Buffer buffer, int source, int tag, int context, Status status) {
        Landing landing = new Landing(buffer);
        return new Transfer(waits, world(context).irecv(landing, source, Names.wantedTag(tag)), landing, status);
    }

    Status probe(int source, int tag, int context) {
        var found = io.jbtl.mpi.Status.create();
        waits.block(() -> world(context).probe(source, Names.wantedTag(tag), found));
        return describe(found);
    }

    @Nullable
    Status iprobe(int source, int tag, int context) {
        var found = io.jbtl.mpi.Status.create();
        return waits.polled(world(context).iprobe(source, Names.wantedTag(tag), found)) ? describe(found) : null;
    }

    private static Status describe(io.jbtl.mpi.Status found) {
        return Packet.describe(found, Packet.head(found.firstWord()), new Status(-1, 0, -1));
    }

    /** Every rank has reached {@code MPI.Finalize}, so what is cut short now is something that nobody waits for. */
    void close() {
        waits.stop();
        try (btl) {
            mpi.close();
        } catch (BtlException e) {
            System.getLogger("io.jbtl").log(Level.WARNING, "rank " + rank() + ": at MPI.Finalize, " + e.getMessage());
        }
    }
}
