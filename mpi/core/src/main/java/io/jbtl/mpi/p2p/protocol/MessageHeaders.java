package io.jbtl.mpi.p2p.protocol;

import io.jbtl.mpi.RevokedException;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.PeerException;

/**
 * The protocol. An <i>address</i> is the receiver's mailbox key in the high half of the header, and the MPI tag in the
 * low half, so a small message is its bare payload.
 *
 * <pre>
 * tag       header    payload
 * EAGER     address   the message
 * OFFER     address   length (8), region id (4) and send id (4), offset in the region (8), the message's first word (8),
 *                     the first bytes of the message
 * POISON    address   the rank that is gone, or -1 (8): stands for a message of a collective that has failed
 * REVOKE    address   the rank that is gone, or -1 (8): the team can have no more collectives; with -3, no messages
 * WITHDRAW  address   send id (8)
 * ACCEPT    send id   how many of the message's bytes are wanted (8)
 * REFUSE    send id   what REVOKE said, or -2 for a withdrawn offer or a closed team (8)
 * DATA      0         the next bytes of the oldest accepted offer
 * ABORT     0         0 (8): the rest of the oldest accepted offer cannot be read
 * REGION    its id    the key of a region that later offers name (32)
 * CREDIT    0         the credit that is returned (8)
 * </pre>
 */
public final class MessageHeaders {
    public static final int EAGER = 220;
    public static final int RTS = 221;
    public static final int POISON = 222;
    public static final int CANCEL = 223;
    public static final int CTS = 224;
    public static final int NACK = 225;
    public static final int DATA = 226;
    public static final int ABORT = 227;
    public static final int CREDIT = 228;

    public static final int REGION = 229;
    public static final int REVOKE = 230;

    /** What a refusal says when no revocation is behind it. */
    public static final long UNWANTED = -2;

    /** What stands in place of a rank that is gone when a member has revoked the whole team. */
    public static final long REVOKED = -3;

    public static final int RTS_LENGTH = 0;
    public static final int RTS_IDS = 8;
    public static final int RTS_REGION_OFFSET = 16;
    public static final int RTS_FIRST_WORD = 24;
    public static final int RTS_BYTES = 32;

    /** The credit that an eager message costs beyond its payload, so that empty ones are bounded too. */
    public static final int EAGER_OVERHEAD = 64;

    private MessageHeaders() {}

    public static long address(int key, int tag) {
        return (long) key << 32 | Integer.toUnsignedLong(tag);
    }

    public static long ids(int regionId, int sendId) {
        return address(regionId, sendId);
    }

    public static int regionId(long ids) {
        return (int) (ids >> 32);
    }

    public static int sendId(long ids) {
        return (int) ids;
    }

    /** Returns the first word of the message that a fragment stands for, or 0 if it has none. */
    public static long firstWord(int kind, Fragment fragment) {
        if (kind == RTS) {
            return fragment.getLong(RTS_FIRST_WORD);
        }
        return kind == EAGER && fragment.length() >= Long.BYTES ? fragment.getLong(0) : 0;
    }

    /** Returns the word that names the rank which a failure is blamed on. */
    public static long blame(BtlException cause) {
        return cause instanceof PeerException gone ? gone.rank() : cause instanceof RevokedException ? REVOKED : -1;
    }

    public static int key(long address) {
        return (int) (address >> 32);
    }

    public static int tag(long address) {
        return (int) address;
    }
}
