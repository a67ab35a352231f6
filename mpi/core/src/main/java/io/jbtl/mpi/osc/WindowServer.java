package io.jbtl.mpi.osc;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.coll.PredefinedOp;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeCodec;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.Channel;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.ListItem;
import io.jbtl.mpi.pml.MessageHeaders;
import io.jbtl.mpi.pml.QueuedMessage;
import io.jbtl.spi.Fragment;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the requests of {@link WindowMessages} on this rank's memory. It runs in handlers, one at a time, and that makes each piece
 * of an accumulate atomic. Callers hold the progress lock.
 */
final class WindowServer {
    /** No piece of an accumulate, and no datatype, is longer. */
    private static final int MOST_GATHERED_BYTES = 1 << 30;

    private final CommContext comm;
    private final ExposedMemory memory;
    private final LockQueue locks;
    private final @Nullable Origin[] origins;
    private final ArrayDeque<Reply> spareReplies = new ArrayDeque<>();

    WindowServer(CommContext comm, ExposedMemory memory) {
        this.comm = comm;
        this.memory = memory;
        int members = comm.ranks.size();
        locks = new LockQueue(MemorySegment.ofArray(new long[LockQueue.words(members)]), members);
        origins = new Origin[members];
    }

    /** Takes a fragment of a member's request, and returns false if it breaks the protocol. */
    boolean onRequest(int member, int kind, Fragment fragment) {
        Origin origin = origin(member);
        if (kind == WindowMessages.MORE) {
            return origin.takePayload(fragment, 0);
        }
        return fragment.length() >= WindowMessages.HEAD_BYTES
                && origin.begin(kind, fragment)
                && origin.takePayload(fragment, WindowMessages.HEAD_BYTES);
    }

    private Origin origin(int member) {
        Origin origin = origins[member];
        if (origin == null) {
            origin = new Origin(member);
            origins[member] = origin;
        }
        return origin;
    }

    /** One member's present request. A new one replaces a request that its sender broke off. */
    private final class Origin {
        private final int member;
        private final @Nullable TypeMap[] defined = new TypeMap[WindowMessages.SLOTS];
        private final TypedBuffer items = new TypedBuffer();
        private final Accumulator accumulator = new Accumulator();
        private long[] definition = {};
        private long header;
        private int kind;
        private long count;
        private long offset;
        private long length;

        /** Where the payload goes, how long it is, and how much of it has come. */
        private TypedBuffer sink = TypedBuffer.EMPTY;

        private long payload;
        private long received;

        /** Whether the present request has failed, so that the rest of it is dropped. */
        private boolean dropped;

        /** The kind of the next reply. */
        private int verdict = WindowMessages.REPLY;

        private int queuedReplies;

        Origin(int member) {
            this.member = member;
        }

        boolean begin(int newKind, Fragment fragment) {
            header = fragment.header();
            kind = newKind;
            count = fragment.getLong(WindowMessages.COUNT);
            offset = fragment.getLong(WindowMessages.OFFSET);
            length = fragment.getLong(WindowMessages.LENGTH);
            boolean streamed = kind == WindowMessages.PUT || kind == WindowMessages.GET;
            if (length < 0
                    || (!streamed && length > MOST_GATHERED_BYTES)
                    || WindowMessages.operation(header) >= WindowMessages.OPERATIONS.size()
                    || WindowMessages.datatype(header) >= WindowMessages.FIRST_SLOT + WindowMessages.SLOTS
                    || queuedReplies > WindowMessages.MOST_UNANSWERED + 1) {
                return false;
            }
            payload = switch (kind) {
                case WindowMessages.PUT, WindowMessages.DEFINE -> length;
                case WindowMessages.ACCUMULATE, WindowMessages.FETCH -> operation() == PredefinedOp.NO_OP ? 0 : length;
                case WindowMessages.SWAP -> 2 * length;
                default -> 0;
            };
            received = 0;
            dropped = false;
            try {
                aim(fragment.getLong(WindowMessages.AT));
            } catch (RuntimeException e) {
                drop(e);
            }
            return true;
        }

        private Op.Combiner operation() {
            return WindowMessages.OPERATIONS.get(WindowMessages.operation(header));
        }

        private void aim(long at) {
            if (kind == WindowMessages.DEFINE) {
                defined[WindowMessages.datatype(header) - WindowMessages.FIRST_SLOT] = null;
                definition = new long[(int) length / Long.BYTES];
                sink = TypedBuffer.of(definition);
            } else if (kind <= WindowMessages.SWAP) {
                int number = WindowMessages.datatype(header);
                TypeMap type = number < WindowMessages.FIRST_SLOT
                        ? ElementType.ofCode(number).datatype()
                        : Objects.requireNonNull(defined[number - WindowMessages.FIRST_SLOT]);
                memory.aim(items, at, count, type);
                Objects.checkFromIndexSize(offset, length, items.bytes());
                sink = kind <= WindowMessages.GET ? items : accumulator.operands;
                if (kind > WindowMessages.GET) {
                    accumulator.prepare(
                            kind == WindowMessages.SWAP ? ElementType.BYTE : type.elementType(),
                            Math.toIntExact(Math.max(length, payload)));
                }
            }
        }

        private void drop(RuntimeException cause) {
            dropped = true;
            verdict = cause instanceof IndexOutOfBoundsException || cause instanceof ArithmeticException
                    ? WindowMessages.OUTSIDE
                    : WindowMessages.FAILED;
        }

        boolean takePayload(Fragment fragment, int from) {
            int bytes = fragment.length() - from;
            if (bytes > payload - received || (from == 0 && bytes == 0)) {
                return false;
            }
            try {
                if (bytes != 0 && !dropped) {
                    sink.take(received, fragment, from, bytes);
                }
            } catch (RuntimeException e) {
                drop(e);
            }
            received += bytes;
            if (received == payload) {
                finish();
            }
            return true;
        }

        private void finish() {
            boolean replies = kind == WindowMessages.GET
                    || kind == WindowMessages.FETCH
                    || kind == WindowMessages.SWAP
                    || kind == WindowMessages.FLUSH
                    || kind == WindowMessages.UNLOCK;
            Reply reply = replies ? newReply() : null;
            try {
                if (!dropped) {
                    carryOut(reply);
                }
            } catch (RuntimeException e) {
                drop(e);
            }
            items.clear();
            sink = TypedBuffer.EMPTY;
            if (reply != null) {
                reply.submit(verdict);
                verdict = WindowMessages.REPLY;
            }
        }

        private void carryOut(@Nullable Reply reply) {
            switch (kind) {
                case WindowMessages.GET -> Objects.requireNonNull(reply).view(items, length);
                case WindowMessages.ACCUMULATE, WindowMessages.FETCH, WindowMessages.SWAP ->
                    update(reply, (int) length);
                case WindowMessages.DEFINE -> {
                    defined[WindowMessages.datatype(header) - WindowMessages.FIRST_SLOT] = TypeCodec.decode(definition);
                    definition = new long[0];
                }
                case WindowMessages.LOCK -> grantIf(!locks.isWaiting(member) && locks.request(member, count != 0));
                case WindowMessages.INSIST -> grantIf(locks.insist(member));
                case WindowMessages.UNLOCK -> {
                    locks.release();
                    for (int next; (next = locks.grantNext()) >= 0; ) {
                        origin(next).grantIf(true);
                    }
                }
                default -> {}
            }
        }

        private void update(@Nullable Reply reply, int bytes) {
            accumulator.values.take(0, items, offset, bytes);
            if (reply != null) {
                reply.copy(accumulator.values, bytes);
            }
            if (kind == WindowMessages.SWAP) {
                if (accumulator.areEqual(bytes)) {
                    items.take(offset, accumulator.operands, bytes, bytes);
                }
            } else if (payload != 0) {
                accumulator.combine(operation(), bytes);
                items.take(offset, accumulator.values, 0, bytes);
            }
        }

        private void grantIf(boolean granted) {
            if (granted) {
                newReply().submit(WindowMessages.GRANT);
            }
        }

        private Reply newReply() {
            Reply reply = spareReplies.isEmpty() ? new Reply() : spareReplies.removeLast();
            reply.to = this;
            queuedReplies++;
            return reply;
        }
    }

    /** A reply, which may have to wait in its channel. */
    private final class Reply extends ListItem implements QueuedMessage {
        private final TypedBuffer data = new TypedBuffer();
        private TypedBuffer own = TypedBuffer.EMPTY;
        private @Nullable Origin to;
        private int kind;
        private long length;
        private long sent;

        /** Has it read the items as it leaves. */
        void view(TypedBuffer items, long bytes) {
            data.aimLike(items);
            length = bytes;
        }

        void copy(TypedBuffer values, int bytes) {
            if (own.bytes() < bytes) {
                own = TypedBuffer.allocate(bytes);
            }
            own.take(0, values, 0, bytes);
            view(own, bytes);
        }

        void submit(int verdict) {
            kind = verdict;
            comm.channel(Objects.requireNonNull(to).member).submit(this);
        }

        @Override
        public boolean emit() {
            int member = Objects.requireNonNull(to).member;
            Channel channel = comm.channel(member);
            do {
                int next = kind == WindowMessages.REPLY ? (int) Math.min(length - sent, channel.eagerLimit) : 0;
                try {
                    if (!(next == 0 ? TypedBuffer.EMPTY : data)
                            .trySend(
                                    channel.endpoint,
                                    MessageHeaders.WINDOW,
                                    comm.address(member, kind),
                                    next == 0 ? 0 : sent,
                                    next)) {
                        return false;
                    }
                } catch (IllegalStateException arenaClosed) {
                    if (next == 0) {
                        throw arenaClosed;
                    }
                    kind = WindowMessages.FAILED;
                    return emit();
                }
                sent += next;
            } while (kind == WindowMessages.REPLY && sent < length);
            return true;
        }

        @Override
        public void emitted() {
            Objects.requireNonNull(to).queuedReplies--;
            data.clear();
            length = 0;
            sent = 0;
            spareReplies.add(this);
        }
    }
}
