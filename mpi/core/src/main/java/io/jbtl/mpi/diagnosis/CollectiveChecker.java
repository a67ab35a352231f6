package io.jbtl.mpi.diagnosis;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.coll.PredefinedOp;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.AbstractRequest;
import io.jbtl.mpi.pml.ByteMessages;
import io.jbtl.mpi.pml.CollectiveCall;
import io.jbtl.mpi.pml.CollectiveTags;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.EngineObserver;
import io.jbtl.mpi.pml.ReceiveRequest;
import io.jbtl.mpi.pml.SendRequest;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares the members' arguments to each collective. Each member tells the next, which compares them with its own. For a
 * blocking call an empty message then passes back down the line. So nothing starts before all members agree, and the call
 * waits for all of them, as the standard allows it to.
 */
final class CollectiveChecker implements EngineObserver {
    private static final int MAX_NOTE_BYTES = 4096;

    /** A member's call as text. A type or an operation is empty where any may match. */
    private record Note(String kind, int root, long bytes, String op, String inType, String outType, CallSite site) {
        static Note of(CollectiveCall call) {
            Op op = call.op();
            return new Note(
                    call.blocks() ? call.kind() : "non-blocking " + call.kind(),
                    call.root(),
                    call.bytes(),
                    op == null ? "" : op.combiner() instanceof PredefinedOp named ? named.name() : "a user's operation",
                    MessageChecker.typeOf(call.in()),
                    MessageChecker.typeOf(call.out()),
                    CallSite.here());
        }

        static Note read(DataInput in) throws IOException {
            return new Note(
                    in.readUTF(),
                    in.readInt(),
                    in.readLong(),
                    in.readUTF(),
                    in.readUTF(),
                    in.readUTF(),
                    CallSite.read(in));
        }

        void write(DataOutput out) throws IOException {
            out.writeUTF(kind);
            out.writeInt(root);
            out.writeLong(bytes);
            out.writeUTF(op);
            out.writeUTF(inType);
            out.writeUTF(outType);
            site.write(out);
        }

        /** Returns in what two calls differ, or null. */
        @Nullable
        String difference(Note other) {
            if (!kind.equals(other.kind)) {
                return "kind";
            } else if (root != other.root) {
                return "root";
            } else if (clash(op, other.op)) {
                return "operation";
            } else if (clash(inType, other.outType)
                    || clash(outType, other.inType)

                    // Only in an alltoallv may each direction between two members have a type of its own.
                    || (!kind.endsWith("alltoallv")
                            && (clash(inType, other.inType) || clash(outType, other.outType)))) {
                return "type";
            }
            return bytes != other.bytes ? "size" : null;
        }

        private static boolean clash(String one, String other) {
            return !one.isEmpty() && !other.isEmpty() && !one.equals(other);
        }

        @Override
        public String toString() {
            String type = inType.isEmpty() || inType.equals(outType)
                    ? outType
                    : outType.isEmpty() ? inType : inType + " into " + outType;
            return site + ": " + kind + (bytes <= 0 ? "" : ", " + bytes + " bytes")
                    + (type.isEmpty() ? "" : ", " + type) + (op.isEmpty() ? "" : ", " + op)
                    + (root < 0 ? "" : ", root " + root);
        }
    }

    private final ToolMessages messages;
    private final FaultReporter faults;

    /** The ranks that have been told that this one checks. */
    private final BitSet told = new BitSet();

    CollectiveChecker(ToolMessages messages, FaultReporter faults) {
        this.messages = messages;
        this.faults = faults;
        messages.on(ToolMessages.Kind.CHECKING, (_, _) -> {});
    }

    @Override
    public void collective(CommContext comm, CollectiveCall call, AbstractRequest request) {
        Note mine = Note.of(call);
        boolean isFirst = comm.rank == 0;
        boolean isLast = comm.rank == comm.ranks.size() - 1;
        if (!isFirst) {
            announce(comm, comm.rank - 1);
            compareWithPrevious(comm, mine, call.blocks());
        }
        if (!isLast) {
            announce(comm, comm.rank + 1);
            send(comm, comm.rank + 1, TypedBuffer.of(ByteMessages.encode(mine::write)));
        }
        if (call.blocks() && !isLast) {
            comm.engine.await(receive(comm, comm.rank + 1, TypedBuffer.EMPTY));
        }
        if (call.blocks() && !isFirst) {
            send(comm, comm.rank - 1, TypedBuffer.EMPTY);
        }
    }

    /** A neighbour that runs without the check would never answer. This message makes it end the job and say why. */
    private void announce(CommContext comm, int member) {
        int rank = comm.ranks.worldRank(member);
        if (!told.get(rank)) {
            told.set(rank);
            messages.send(comm.channel(member), ToolMessages.Kind.CHECKING, _ -> {});
        }
    }

    private void compareWithPrevious(CommContext comm, Note mine, boolean wait) {
        byte[] theirs = new byte[MAX_NOTE_BYTES];
        ReceiveRequest receive = receive(comm, comm.rank - 1, TypedBuffer.of(theirs));
        Runnable compare = () -> {
            // If a member is gone, the collective itself says so.
            if (receive.error() == null) {
                compare(receive.source, theirs, mine);
            }
        };
        if (wait) {
            comm.engine.await(receive);
        }
        if (receive.isDone()) {
            compare.run();
        } else {
            receive.listen(compare);
        }
    }

    private void compare(int peer, byte[] encoded, Note mine) {
        try {
            Note theirs = Note.read(new DataInputStream(new ByteArrayInputStream(encoded)));
            String difference = mine.difference(theirs);
            if (difference != null) {
                faults.abort(
                        "collectives that disagree in " + difference,
                        List.of("rank " + peer + " calls " + theirs, "rank " + faults.rank() + " calls " + mine));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("rank " + peer + " sent a damaged description of its collective", e);
        }
    }

    private static void send(CommContext comm, int member, TypedBuffer data) {
        comm.start(new SendRequest(comm.engine), member, CollectiveTags.CHECK, data, 0, data.bytes(), false);
    }

    private static ReceiveRequest receive(CommContext comm, int member, TypedBuffer room) {
        return comm.start(
                new ReceiveRequest(comm.engine).into(room, 0, room.bytes()), member, CollectiveTags.CHECK, false);
    }
}
