package io.jbtl.btl.uct.rma;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.spi.BtlException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * What the owner of a region tells a holder. UCT trusts its keys, and aborts on some damaged ones, hence the checksum.
 * Numbers are big-endian.
 *
 * <pre>
 * | version:1 | processor's atomics:1 | process:4 | address:8 | offers:2 |
 * | name length:2 | name | operations:1 | key length:2 | key | ... | CRC-32 of all before:4 |
 * </pre>
 *
 * @param processorAtomics whether the region's atomics are the processor's. If not, they are those of the one domain
 *     that offers any, and nobody may emulate them
 */
record Grant(int pid, long address, boolean processorAtomics, List<Offer> offers) {
    static final int PUT = 1;
    static final int GET = 1 << 1;
    static final int ATOMICS = 1 << 2;

    private static final byte VERSION = 1;
    private static final int FIXED_BYTES = 20;

    /** One of the owner's domains, the native operations that the owner allows through it, and UCT's packed key. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Offer(String domain, int operations, byte[] key) {}

    Optional<Offer> offerOf(String domain) {
        return offers.stream().filter(offer -> offer.domain.equals(domain)).findFirst();
    }

    byte[] encode() {
        int size = FIXED_BYTES;
        for (Offer offer : offers) {
            size += 5 + offer.domain.getBytes(UTF_8).length + offer.key.length;
        }
        ByteBuffer out = ByteBuffer.allocate(size).put(VERSION).put((byte) (processorAtomics ? 1 : 0));
        out.putInt(pid).putLong(address).putChar((char) offers.size());
        for (Offer offer : offers) {
            byte[] name = offer.domain.getBytes(UTF_8);
            out.putChar((char) name.length).put(name).put((byte) offer.operations);
            out.putChar((char) offer.key.length).put(offer.key);
        }
        return out.putInt(checksum(out.array())).array();
    }

    static Grant decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < FIXED_BYTES || in.getInt(bytes.length - 4) != checksum(bytes)) {
            throw unreadable("its checksum is wrong");
        }
        if (in.limit(bytes.length - 4).get() != VERSION) {
            throw unreadable("it is of version " + bytes[0] + ", and this rank reads " + VERSION);
        }
        boolean processorAtomics = in.get() != 0;
        int pid = in.getInt();
        long address = in.getLong();
        if (address <= 0 || address % Long.BYTES != 0) {
            throw unreadable("no region has its address");
        }
        List<Offer> offers = new ArrayList<>();
        try {
            for (int left = in.getChar(); left > 0; left--) {
                offers.add(new Offer(new String(block(in), UTF_8), in.get(), block(in)));
            }
        } catch (BufferUnderflowException e) {
            throw unreadable("a length in it runs past its end");
        }
        return new Grant(pid, address, processorAtomics, offers);
    }

    private static byte[] block(ByteBuffer in) {
        byte[] bytes = new byte[in.getChar()];
        in.get(bytes);
        return bytes;
    }

    private static int checksum(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, bytes.length - 4);
        return (int) crc.getValue();
    }

    private static BtlException unreadable(String why) {
        return new BtlException(
                "the owner's description of a region cannot be read: " + why + ". Run the same jbtl on every rank");
    }
}
