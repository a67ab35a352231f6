package io.jbtl.mpi.pml;

import io.jbtl.mpi.RevokedException;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.PeerException;

/**
 * The core's messages. An <i>address</i> has the key of the receiver's match queues in the high half of the header, and
 * the MPI tag in the low half, so a small message is its bare payload. An <i>envelope</i> is a word with a message's length, the code of
 * its elements' type in bits 56 to 58, and {@link #STARVED}. Numbers in brackets are bytes.
 *
 * <pre>
 * tag           header    payload
 * EAGER + type  address   the message
 * LONG_EAGER    address   envelope (8), and the message's first bytes
 * MORE          0         the next bytes of that message
 * RTS           address   envelope (8), region id (4) and send id (4), offset in the region or serial number of the loan (8),
 *                         the message's first word (8), and its first bytes
 * CTS           send id   how many of the message's bytes are wanted (8)
 * NACK          send id   what REVOKE said, or -2 for a cancelled send or a closed team (8)
 * DATA          0         the next bytes of the oldest send that has had its CTS
 * ABORT         0         0 (8): the rest of that send cannot be read
 * CANCEL        address   send id (8)
 * POISON        address   the rank that is gone, or -1 (8): stands for a message of a collective that has failed
 * SIZE          address   a length (8): stands for the data of a broadcast, which will come another way
 * REVOKE        address   the rank that is gone, or -1 (8): the team can have no more collectives; -3: no messages
 * REGION        its id    the key of a region that a later RTS names (32)
 * CREDIT        0         the credit that is returned (8)
 * BUSY          0         nanoseconds (8) for which the sender is likely to go on receiving other messages
 * STAGING       0         the key of an area into which the peer may put long messages (32)
 * STAGED        0         how many bytes the area's next slot has (8): it stands for a DATA
 * EMPTIED       0         0 (8): the oldest full slot may be filled again
 * WATCH         0         0 (8): asks for a STAGE when the program of the rank that gets it has ended
 * STAGE         0         FINALIZING or CLOSING (8)
 * WAKE          0         0 (8): only ends the sleep of a rank that waits for a word of shared memory
 * TUNING        0         a digest of the sender's mpi_coll parameters (8), unless those are the defaults
 * HELP          send id   the serial number (8) of a {@link Loan} that the receiver has begun to copy
 * WINDOW        address   a request to a window, or a reply, which the low half of the address describes: see osc.WindowMessages
 * DIRECTORY     its own   a part of a question to rank 0 about a port or a name, or of its answer
 * TOOL          its own   a part of a message of --check, --profile or --trace
 * </pre>
 */
public final class MessageHeaders {
    static final int FIRST_TAG = 221;
    static final int RTS = 221;
    static final int POISON = 222;
    static final int CANCEL = 223;
    static final int CTS = 224;
    static final int NACK = 225;
    static final int DATA = 226;
    static final int ABORT = 227;
    static final int CREDIT = 228;
    static final int REGION = 229;
    static final int REVOKE = 230;
    static final int LONG_EAGER = 231;
    static final int MORE = 232;
    public static final int TOOL = 233;
    static final int STAGING = 234;
    static final int STAGED = 235;
    static final int EMPTIED = 236;
    static final int WATCH = 237;
    static final int STAGE = 238;
    static final int BUSY = 239;
    static final int SIZE = 240;
    static final int WAKE = 241;
    static final int TUNING = 242;
    static final int HELP = 243;
    public static final int WINDOW = 244;
    public static final int DIRECTORY = 245;

    /** The first of eight tags, one for each type of element. */
    static final int EAGER = 248;

    /** A rank's stages. One that is finalizing sends only the messages of its last barrier, and one that is closing none. */
    static final int RUNNING = 0;

    static final int FINALIZING = 1;
    static final int CLOSING = 2;

    /** Marks the RTS of a message that would have gone eagerly if its sender had had credit. */
    static final long STARVED = 1L << 59;

    /** What an RTS has in place of a region's id when its data is a {@link Loan}. */
    static final int LENT = -2;

    static final int LONG_EAGER_BYTES = 8;

    /** The longest message that may go as {@link #LONG_EAGER}. */
    static final int MAX_LONG_EAGER = 1 << 20;

    /** What a refusal says when no revocation is behind it. */
    static final long UNWANTED = -2;

    /** What stands in place of a rank that is gone when a member has revoked the whole team. */
    static final long REVOKED = -3;

    /** Marks a blamed rank that has not failed, but has ended its program. */
    private static final long IN_ORDER = 1L << 32;

    static final int RTS_IDS = 8;
    static final int RTS_REGION_OFFSET = 16;
    static final int RTS_FIRST_WORD = 24;
    static final int RTS_BYTES = 32;

    /** The credit that an eager message costs beyond its payload, so that empty ones are bounded too. */
    static final int EAGER_OVERHEAD = 64;

    private static final int TYPE_SHIFT = 56;

    private MessageHeaders() {}

    public static long address(int key, int tag) {
        return (long) key << 32 | (tag & 0xFFFF_FFFFL);
    }

    public static int key(long address) {
        return (int) (address >> 32);
    }

    public static int tag(long address) {
        return (int) address;
    }

    static long envelope(long length, int typeCode) {
        return length | (long) typeCode << TYPE_SHIFT;
    }

    static long length(long envelope) {
        return envelope & ((1L << TYPE_SHIFT) - 1);
    }

    static int typeCode(long envelope) {
        return (int) (envelope >> TYPE_SHIFT) & 7;
    }

    static long ids(int regionId, int sendId) {
        return address(regionId, sendId);
    }

    static int regionId(long ids) {
        return (int) (ids >> 32);
    }

    static int sendId(long ids) {
        return (int) ids;
    }

    /** Returns the first word of the message that a fragment stands for, or 0 if it has none. */
    static long firstWord(int kind, Fragment fragment) {
        if (kind == RTS) {
            return fragment.getLong(RTS_FIRST_WORD);
        } else if (kind == LONG_EAGER) {
            return fragment.getLong(LONG_EAGER_BYTES);
        }
        return kind == EAGER && fragment.length() >= Long.BYTES ? fragment.getLong(0) : 0;
    }

    /** Returns the word that names the rank which a failure is blamed on. */
    static long blame(BtlException cause) {
        return cause instanceof PeerException gone
                ? gone.rank() | (gone.closedInOrder() ? IN_ORDER : 0)
                : cause instanceof RevokedException ? REVOKED : -1;
    }

    /** Returns the failure that a rank has reported with such a word. */
    static BtlException blamed(int messenger, long word) {
        if (word == REVOKED) {
            return new RevokedException();
        }
        if (word >= IN_ORDER) {
            return PeerException.closed(
                    (int) word,
                    "has closed or reached MPI.Finalize, and is gone from a collective, as rank " + messenger
                            + " reports");
        }
        return word < 0
                ? new BtlException("the collective failed on another member, as rank " + messenger + " reports")
                : PeerException.failed((int) word, "it is gone from a collective, as rank " + messenger + " reports");
    }
}
