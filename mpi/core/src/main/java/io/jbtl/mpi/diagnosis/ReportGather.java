package io.jbtl.mpi.diagnosis;

import io.jbtl.mpi.internal.MpiParams;
import io.jbtl.mpi.pml.ByteMessages;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Endpoint;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;

/** Brings each rank's part of a report to rank 0, while the engine closes. */
final class ReportGather {
    interface Parser<T> {
        T read(DataInputStream in, int ranks) throws IOException;
    }

    private final ProgressEngine engine;
    private final Btl btl;
    private final ToolMessages messages;
    private final ToolMessages.Kind kind;
    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();

    ReportGather(ProgressEngine engine, Btl btl, ToolMessages messages, ToolMessages.Kind kind) {
        this.engine = engine;
        this.btl = btl;
        this.messages = messages;
        this.kind = kind;
        messages.on(kind, (from, in) -> parts.put(from.rank, in.readAllBytes()));
    }

    /** Returns the parts by rank on rank 0, and none on the other ranks. Rank 0 says which are missing. */
    <T> SortedMap<Integer, T> gather(ByteMessages.Writer own, Parser<T> parser) {
        SortedMap<Integer, T> parsed = new TreeMap<>();
        if (btl.rank() != 0) {
            messages.send(engine.channels.to(0, Endpoint.NO_LEVEL), kind, own);
            return parsed;
        }
        parts.put(0, ByteMessages.encode(own));
        Duration patience = btl.params().get(MpiParams.CLOSE_TIMEOUT);
        long start = System.nanoTime();
        List<Integer> missing = new ArrayList<>();
        for (int rank = 0; rank < btl.size(); rank++) {
            int peer = rank;
            engine.await(() -> parts.containsKey(peer)
                    || engine.channels.to(peer, Endpoint.NO_LEVEL).ending() != null
                    || System.nanoTime() - start > patience.toNanos());
            try {
                parsed.put(
                        rank,
                        parser.read(
                                new DataInputStream(new ByteArrayInputStream(parts.getOrDefault(rank, new byte[0]))),
                                btl.size()));
            } catch (IOException absentOrDamaged) {
                missing.add(rank);
            }
        }
        if (!missing.isEmpty()) {
            System.err.println("jbtl: the " + kind.name().toLowerCase(Locale.ROOT) + " lacks the ranks " + missing
                    + ", which ran without " + kind.option
                    + ", failed, or did not end within mpi_close_timeout of rank 0");
        }
        return parsed;
    }
}
