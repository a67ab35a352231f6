package io.jbtl.mpi.osc;

import io.jbtl.mpi.datatype.TypeCodec;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.Channel;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.MessageHeaders;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Fragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An origin's requests to one target, and the replies that it waits for. See {@link WindowMessages}. Callers hold the progress lock. */
final class RequestStream {
    /** A reply that has yet to come. */
    private static final class Awaited {
        final TypedBuffer room = new TypedBuffer();
        long position;
        long end;
    }

    private final CommContext comm;
    private final int member;
    private final Channel channel;
    private final Backoff backoff;
    private final @Nullable Awaited[] awaited = new Awaited[WindowMessages.MOST_UNANSWERED];

    /** The datatypes that the target knows, by their slots. */
    private final List<TypeMap> defined = new ArrayList<>();

    private int definitions;

    /** The failures that no call has thrown yet, by the number of their reply. */
    private final TreeMap<Long, RuntimeException> failures = new TreeMap<>();

    /** How many replies have been asked for, and have come. */
    private long asked;

    private long answered;

    /** Whether an access has left after the last one that gets a reply. */
    private boolean unconfirmed;

    /** Whether a thread is in the middle of a request. It lets go of the progress lock while it waits for room. */
    private boolean sending;

    RequestStream(CommContext comm, int member) {
        this.comm = comm;
        this.member = member;
        channel = comm.channel(member);
        backoff = new Backoff(comm.engine);
    }

    /** Returns once the caller may send, and has room for one more reply. It then calls {@link #end}, whatever happens. */
    void begin() {
        while (sending || asked - answered == WindowMessages.MOST_UNANSWERED) {
            pause();
        }
        sending = true;
    }

    void end() {
        sending = false;
    }

    void pause() {
        throwIfGone();
        backoff.progressOnce();
    }

    void throwIfGone() {
        BtlException gone = channel.ending();
        if (gone != null) {
            throw gone;
        }
    }

    /** Returns the number that stands for a datatype. It first defines it, unless the target has it. */
    int numberOf(TypeMap type) {
        if (type.equals(type.elementType().datatype())) {
            return type.typeCode;
        }
        int slot = defined.indexOf(type);
        if (slot < 0) {
            slot = definitions % WindowMessages.SLOTS;
            TypedBuffer encoded = TypedBuffer.of(TypeCodec.encode(type));
            send(
                    WindowMessages.describe(WindowMessages.DEFINE, 0, WindowMessages.FIRST_SLOT + slot),
                    0,
                    0,
                    0,
                    encoded.bytes(),
                    encoded,
                    0,
                    encoded.bytes());
            if (slot == defined.size()) {
                defined.add(type);
            } else {
                defined.set(slot, type);
            }
            definitions = slot + 1;
        }
        return WindowMessages.FIRST_SLOT + slot;
    }

    /** Sends a request that has no items. */
    void send(int kind, long count) {
        send(kind, 0, count, 0, 0, TypedBuffer.EMPTY, 0, 0);
    }

    /** Sends a request whose payload is {@code bytes} of {@code data}, from {@code from}. */
    void send(int description, long at, long count, long offset, long length, TypedBuffer data, long from, long bytes) {
        int first = (int) Math.min(bytes, channel.eagerLimit - WindowMessages.HEAD_BYTES);
        Claim claim;
        while ((claim = channel.endpoint.tryClaim(
                        MessageHeaders.WINDOW, comm.address(member, description), WindowMessages.HEAD_BYTES + first))
                == null) {
            pause();
        }
        claim.putLong(WindowMessages.AT, at).putLong(WindowMessages.COUNT, count);
        claim.putLong(WindowMessages.OFFSET, offset).putLong(WindowMessages.LENGTH, length);
        data.commit(claim, WindowMessages.HEAD_BYTES, from, first);
        unconfirmed |= length != 0;
        sendMore(data, from + first, bytes - first);
    }

    /** Sends further bytes of the payload. */
    void sendMore(TypedBuffer data, long from, long bytes) {
        long header = comm.address(member, WindowMessages.MORE);
        for (long sent = 0; sent < bytes; ) {
            int next = (int) Math.min(bytes - sent, channel.eagerLimit);
            if (data.trySend(channel.endpoint, MessageHeaders.WINDOW, header, from + sent, next)) {
                sent += next;
            } else {
                pause();
            }
        }
    }

    /** Says where the reply to the request that has just left is to go, and returns its number. */
    long expect(TypedBuffer room, long offset, long bytes) {
        int place = (int) (asked % awaited.length);
        Awaited reply = awaited[place];
        if (reply == null) {
            reply = new Awaited();
            awaited[place] = reply;
        }
        reply.room.aimLike(room);
        reply.position = offset;
        reply.end = offset + bytes;
        unconfirmed = false;
        return asked++;
    }

    /** Sends a request that has no items, and returns the number of its empty reply. */
    long ask(int kind) {
        begin();
        try {
            send(kind, 0);
            return expect(TypedBuffer.EMPTY, 0, 0);
        } finally {
            end();
        }
    }

    boolean isUnconfirmed() {
        return unconfirmed;
    }

    /** Waits for one reply, and throws its failure. Its room is the caller's again either way. */
    void await(long number) {
        try {
            while (answered <= number) {
                pause();
            }
        } finally {
            if (answered <= number) {
                replyNumbered(number).room.clear();
            }
        }
        RuntimeException failure = failures.isEmpty() ? null : failures.remove(number);
        if (failure != null) {
            throw failure;
        }
    }

    /** Waits for the replies that have been asked for, and throws the first failure. */
    void awaitAll() {
        for (long all = asked; answered < all; ) {
            pause();
        }
        if (!failures.isEmpty()) {
            RuntimeException first = failures.firstEntry().getValue();
            failures.clear();
            throw first;
        }
    }

    private Awaited replyNumbered(long number) {
        return Objects.requireNonNull(awaited[(int) (number % awaited.length)]);
    }

    /** Takes a fragment of a reply, and returns false if none like it is awaited. */
    boolean onReply(int kind, Fragment fragment) {
        if (answered == asked || fragment.length() > replyNumbered(answered).end - replyNumbered(answered).position) {
            return false;
        }
        Awaited reply = replyNumbered(answered);
        if (kind == WindowMessages.OUTSIDE) {
            failures.put(
                    answered,
                    new IndexOutOfBoundsException(
                            "the items of an access lie outside the memory that rank " + member + " has attached"));
        } else if (kind == WindowMessages.FAILED) {
            failures.put(
                    answered,
                    new BtlException(
                            "rank " + member
                                    + " could not carry an access out: its operation does not suit the items, or the window's memory is closed"));
        } else if (reply.room.bytes() != 0) {
            try {
                reply.room.take(reply.position, fragment, 0, fragment.length());
            } catch (RuntimeException arenaClosed) {
                failures.put(answered, arenaClosed);
            }
        }
        reply.position += fragment.length();
        if (kind != WindowMessages.REPLY || reply.position == reply.end) {
            reply.room.clear();
            answered++;
        }
        return true;
    }
}
