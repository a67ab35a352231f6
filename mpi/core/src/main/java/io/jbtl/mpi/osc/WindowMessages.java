package io.jbtl.mpi.osc;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.coll.CompoundOp;
import io.jbtl.mpi.coll.PredefinedOp;
import java.util.ArrayList;
import java.util.List;

/**
 * The requests that an origin sends to a window that it has not mapped, and the replies. The target carries them out in its progress, in
 * the order in which they come, and so replies in that order too. The low half of a fragment's header is:
 *
 * <pre>
 * | unused:8 | datatype:8 | operation:8 | kind:8 |
 * </pre>
 *
 * A request's first fragment has these four words, then as much of the payload as fits. The rest follows in fragments of kind MORE.
 *
 * <pre>
 * | at | count | offset | length |
 *
 * kind        it concerns, of the packed items    payload                       reply
 * PUT         the first length bytes              those                         none
 * GET         the first length bytes              none                          those
 * ACCUMULATE  length bytes from offset            operands                      none
 * FETCH       the same                            operands, unless it is NO_OP  what they were
 * SWAP        the same                            expected bytes, and new ones  what they were
 * DEFINE      no items, but a datatype's slot     length bytes of a TypeCodec   none
 * FLUSH                                           none                          empty
 * LOCK        count is 1 for an exclusive lock    none                          GRANT, in its turn
 * INSIST                                          none                          none
 * UNLOCK                                          none                          empty
 * </pre>
 *
 * A reply is fragments of kind REPLY, or ends with one of kind OUTSIDE or FAILED. Those also stand for an earlier request that has no reply.
 */
final class WindowMessages {
    static final int PUT = 0;
    static final int GET = 1;
    static final int ACCUMULATE = 2;
    static final int FETCH = 3;
    static final int SWAP = 4;
    static final int DEFINE = 5;
    static final int FLUSH = 6;
    static final int LOCK = 7;
    static final int INSIST = 8;
    static final int UNLOCK = 9;
    static final int MORE = 10;

    static final int REPLY = 11;
    static final int GRANT = 12;

    /** The items lie outside the target's memory. */
    static final int OUTSIDE = 13;

    /** The target could not use its memory, or the operation threw. */
    static final int FAILED = 14;

    static final int AT = 0;
    static final int COUNT = 8;
    static final int OFFSET = 16;
    static final int LENGTH = 24;
    static final int HEAD_BYTES = 32;

    /** A datatype is the code of a single element, or else this much more than a slot that a DEFINE has filled. */
    static final int FIRST_SLOT = 8;

    static final int SLOTS = 32;

    /** An origin waits for no more replies than this from one target. */
    static final int MOST_UNANSWERED = 64;

    /** An operation is an index in this list. */
    static final List<Op.Combiner> OPERATIONS = builtIn();

    private WindowMessages() {}

    private static List<Op.Combiner> builtIn() {
        List<Op.Combiner> all = new ArrayList<>(List.of(PredefinedOp.values()));
        all.addAll(List.of(CompoundOp.values()));
        return List.copyOf(all);
    }

    static int describe(int kind, int operation, int datatype) {
        return kind | operation << 8 | datatype << 16;
    }

    static int kind(long header) {
        return (int) header & 0xff;
    }

    static int operation(long header) {
        return (int) header >> 8 & 0xff;
    }

    static int datatype(long header) {
        return (int) header >> 16 & 0xff;
    }
}
