package io.jbtl.btl.uct.rma;

import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;
import java.util.List;
import java.util.Optional;

/**
 * What the owner of a region tells a peer that attaches to it. UCT trusts its keys and aborts on some damaged ones, so
 * a grant is a checksummed frame.
 *
 * @param processorAtomics whether the region's atomics are the processor's. If not, they are those of the one domain
 * that offers any, and nobody may emulate them
 */
record RegionGrant(int pid, long address, boolean processorAtomics, List<Offer> offers) {
    static final int PUT = 1;
    static final int GET = 1 << 1;
    static final int ATOMICS = 1 << 2;

    private static final FrameFormat FORMAT =
            new FrameFormat("JG", 2, "the owner's description of a region", "Run the same jbtl on every rank");

    /** One of the owner's domains, the native operations that the owner allows through it, and UCT's packed key. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Offer(String domain, int operations, byte[] key) {}

    Optional<Offer> offerOf(String domain) {
        return offers.stream().filter(offer -> offer.domain.equals(domain)).findFirst();
    }

    byte[] encode() {
        return FORMAT.writer()
                .number(pid)
                .word(address)
                .flag(processorAtomics)
                .list(
                        offers,
                        (offer, out) ->
                                out.text(offer.domain).number(offer.operations).bytes(offer.key))
                .finish();
    }

    static RegionGrant decode(byte[] bytes) {
        FrameReader in = FORMAT.reader(bytes);
        RegionGrant grant = new RegionGrant(
                in.number(),
                in.word(),
                in.flag(),
                in.list(item -> new Offer(item.text(), item.number(), item.bytes())));
        in.end();
        if (grant.address <= 0 || grant.address % Long.BYTES != 0) {
            throw in.damaged("no region has its address");
        }
        return grant;
    }
}
