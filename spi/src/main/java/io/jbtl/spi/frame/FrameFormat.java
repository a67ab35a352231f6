package io.jbtl.spi.frame;

import io.jbtl.spi.BtlException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * One kind of checksummed record. Numbers are big-endian. Any thread may use it.
 *
 * <pre>
 * | magic:2 | version:2 | fields ... | CRC-32 of all before:4 |
 * </pre>
 */
public final class FrameFormat {
    /** The bytes that a frame has besides its fields. */
    public static final int OVERHEAD = 8;

    private static final int NO_RANK = -1;

    private final int magic;
    private final int version;
    private final String subject;
    private final String advice;

    /**
     * Describes a format.
     *
     * @param magic two ASCII letters that no other format has
     * @param subject names a record in errors, as in "the modex entry"
     * @param advice a sentence that says what to do about a damaged one
     */
    public FrameFormat(String magic, int version, String subject, String advice) {
        this.magic = magic.charAt(0) << 8 | magic.charAt(1);
        this.version = version;
        this.subject = subject;
        this.advice = advice;
    }

    /** Starts a frame. */
    public FrameWriter writer() {
        return new FrameWriter().number(magic << 16 | version);
    }

    /** Checks a frame's magic, checksum and version, and returns a reader of its fields, or throws BtlException. */
    public FrameReader reader(byte[] frame) {
        return reader(frame, NO_RANK);
    }

    /** Does {@link #reader(byte[])}, with errors that name the rank that wrote the frame. */
    public FrameReader reader(byte[] frame, int rank) {
        ByteBuffer in = ByteBuffer.wrap(frame);
        int end = frame.length - Integer.BYTES;
        if (frame.length < OVERHEAD || in.getChar() != magic) {
            throw damaged(rank, "it is not one of jbtl's");
        }
        if (in.getInt(end) != checksum(frame, end)) {
            throw damaged(rank, "its checksum is wrong");
        }
        int found = in.getChar();
        if (found != version) {
            throw new BtlException(name(rank) + " is of version " + found + ", and this rank reads " + version
                    + ": run the same jbtl on every rank");
        }
        return new FrameReader(this, rank, in.limit(end));
    }

    /** Returns the error for a record that the caller finds wrong before reading it. */
    public BtlException damaged(String why) {
        return damaged(NO_RANK, why);
    }

    BtlException damaged(int rank, String why) {
        return new BtlException(name(rank) + " is damaged: " + why + ". " + advice);
    }

    private String name(int rank) {
        return rank == NO_RANK ? subject : subject + " of rank " + rank;
    }

    static int checksum(byte[] bytes, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
