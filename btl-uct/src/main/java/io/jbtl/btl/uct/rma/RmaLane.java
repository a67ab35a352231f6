package io.jbtl.btl.uct.rma;

import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Lane;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Operation;
import io.jbtl.spi.provider.Transfer;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.Uct;
import io.jbtl.uct.UctCompletion;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctIfaceAttr;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Posts one-sided operations on one UCT endpoint, each in the best form that its TL has. */
public final class RmaLane implements Lane {
    /** Below this a copy into the TL's own buffer beats waiting for a zero-copy completion. */
    private static final int BCOPY_UP_TO = 1024;

    private static final Set<String> ORDERED_COMPONENTS = Set.of("tcp", "cma", "posix", "sysv", "self");

    final RmaDomain domain;
    private final String peerDomain;
    final Route route;

    private final UctEp ep;
    private final UctIfaceAttr attr;
    private final PendingTransfers transfers;
    private final PendingTransfers.Origin origin;
    private final boolean flushesByReading;

    /** The last byte written since the last flush, or 0, on an adapter. */
    private long lastWritten;

    private long lastRkey;
    private boolean needsTraceRight;

    /** {@code peerDomain} is the name of the peer's domain that {@code ep} is connected to. */
    public RmaLane(
            RmaDomain domain,
            String peerDomain,
            UctEp ep,
            Route route,
            PendingTransfers transfers,
            PendingTransfers.Origin origin) {
        this.domain = domain;
        this.peerDomain = peerDomain;
        this.ep = ep;
        this.attr = ep.iface().attr();
        this.route = route;
        this.transfers = transfers;
        this.origin = origin;
        // srd orders nothing, and there only UCT's own flush waits for what came before.
        this.flushesByReading = domain.info().isVerbs()
                && attr.has(Uct.IFACE_FLAG_GET_BCOPY)
                && !route.transport().startsWith("srd");
        this.needsTraceRight = domain.info().component().equals("cma");
    }

    /**
     * One stream, one queue or the processor itself carries all but an adapter's operations. On an adapter UCT's fence holds
     * back only the next operation, and the bus or the network may let later ones pass.
     */
    @Override
    public boolean isOrdered() {
        return ORDERED_COMPONENTS.contains(domain.info().component());
    }

    @Override
    public void fence() {
        var _ = ep.fence(); // It fails only with the endpoint, and then so does the next operation.
    }

    @Override
    public boolean tryFlush(Transfer transfer) {
        UctCompletion completion = transfers.completion(ep);
        if (lastWritten == 0) {
            return transfers.track(ep.flush(Uct.FLUSH_FLAG_LOCAL, completion), ep, origin, transfer);
        }
        // An adapter acknowledges a write before memory has it, but a fenced read cannot overtake one.
        fence();
        int status = ep.getBcopy(transfers.sink(), 1, lastWritten, lastRkey, completion);
        if (!transfers.track(status, ep, origin, transfer)) {
            return false;
        }
        lastWritten = 0;
        return true;
    }

    /**
     * Returns whether this process may use the lane on the owner's memory. UCT does not ask whether cma has the right
     * to trace the peer, and the kernel applies the same test to this file.
     */
    boolean mayAccess(long ownerPid) {
        if (needsTraceRight) {
            try {
                Files.newByteChannel(Path.of("/proc", Long.toString(ownerPid), "mem"))
                        .close();
                needsTraceRight = false;
            } catch (IOException denied) {
                return false;
            }
        }
        return true;
    }

    /** Returns what a grant offers on this lane, if its key is of the kind that the lane's domain takes. */
    Optional<RegionGrant.Offer> offerIn(RegionGrant grant) {
        return grant.offerOf(peerDomain)
                .filter(offer -> (offer.key().length == 0) == (domain.info().rkeySize() == 0));
    }

    /** Returns the longest piece up to which every length has a form. */
    long limit(Operation operation) {
        boolean put = operation == Operation.PUT;
        UctIfaceAttr.Limits limits = put ? attr.put() : attr.get();
        long copied = Math.max(
                attr.has(put ? Uct.IFACE_FLAG_PUT_SHORT : Uct.IFACE_FLAG_GET_SHORT) ? limits.maxShort() : 0,
                attr.has(put ? Uct.IFACE_FLAG_PUT_BCOPY : Uct.IFACE_FLAG_GET_BCOPY) ? limits.maxBcopy() : 0);
        boolean zcopy = attr.has(put ? Uct.IFACE_FLAG_PUT_ZCOPY : Uct.IFACE_FLAG_GET_ZCOPY);
        copied = Math.min(copied, Integer.MAX_VALUE);
        return zcopy && limits.minZcopy() <= copied + 1 ? Math.max(copied, limits.maxZcopy()) : copied;
    }

    /** Returns whether a piece would go in place, so that its transfer ends only once the other end has answered. */
    boolean acknowledges(boolean put, long length) {
        return length > (put ? attr.put() : attr.get()).maxShort()
                && (put
                        ? takesZcopy(attr.put(), Uct.IFACE_FLAG_PUT_ZCOPY, Uct.IFACE_FLAG_PUT_BCOPY, length)
                        : takesZcopy(attr.get(), Uct.IFACE_FLAG_GET_ZCOPY, Uct.IFACE_FLAG_GET_BCOPY, length));
    }

    boolean tryPut(Memory local, long offset, long length, long remote, long rkey, Transfer transfer) {
        long address = local.segment().address() + offset;
        UctCompletion completion = transfers.completion(ep);
        int status;
        if (attr.has(Uct.IFACE_FLAG_PUT_SHORT) && length <= Math.min(attr.put().maxShort(), Integer.MAX_VALUE)) {
            status = ep.putShort(address, (int) length, remote, rkey);
        } else if (takesZcopy(attr.put(), Uct.IFACE_FLAG_PUT_ZCOPY, Uct.IFACE_FLAG_PUT_BCOPY, length)) {
            long memh = Registration.memh(local, domain);
            status = memh == Registration.REFUSED
                    ? Ucs.ERR_NO_MEMORY
                    : ep.putZcopy(address, length, memh, remote, rkey, completion);
        } else {
            status = ep.putBcopy(address, (int) length, remote, rkey);
        }
        boolean accepted = transfers.track(status, ep, origin, transfer);
        if (accepted && flushesByReading) {
            lastWritten = remote + length - 1;
            lastRkey = rkey;
        }
        return accepted;
    }

    boolean tryGet(Memory local, long offset, long length, long remote, long rkey, Transfer transfer) {
        long address = local.segment().address() + offset;
        UctCompletion completion = transfers.completion(ep);
        int status;
        if (attr.has(Uct.IFACE_FLAG_GET_SHORT) && length <= Math.min(attr.get().maxShort(), Integer.MAX_VALUE)) {
            status = ep.getShort(address, (int) length, remote, rkey);
        } else if (takesZcopy(attr.get(), Uct.IFACE_FLAG_GET_ZCOPY, Uct.IFACE_FLAG_GET_BCOPY, length)) {
            long memh = Registration.memh(local, domain);
            status = memh == Registration.REFUSED
                    ? Ucs.ERR_NO_MEMORY
                    : ep.getZcopy(address, length, memh, remote, rkey, completion);
        } else {
            status = ep.getBcopy(address, (int) length, remote, rkey, completion);
        }
        return transfers.track(status, ep, origin, transfer);
    }

    private boolean takesZcopy(UctIfaceAttr.Limits limits, long zcopy, long bcopy, long length) {
        boolean fits = attr.has(zcopy) && length >= limits.minZcopy() && length <= limits.maxZcopy();
        return fits && (!attr.has(bcopy) || length > Math.min(limits.maxBcopy(), BCOPY_UP_TO));
    }

    boolean tryAtomic(
            Operation operation,
            int bytes,
            boolean fetching,
            long operand,
            long expected,
            long remote,
            long rkey,
            Transfer transfer) {
        UctCompletion completion = transfers.completion(ep);
        int code = code(operation);
        boolean wide = bytes == Long.BYTES;
        int status;
        if (operation == Operation.COMPARE_AND_SWAP) {
            status = wide
                    ? ep.atomicCswap64(expected, operand, remote, rkey, completion)
                    : ep.atomicCswap32((int) expected, (int) operand, remote, rkey, completion);
        } else if (fetching || ((wide ? attr.atomic64() : attr.atomic32()).post() & 1L << code) == 0) {
            status = wide
                    ? ep.atomicFetch64(code, operand, remote, rkey, completion)
                    : ep.atomicFetch32(code, (int) operand, remote, rkey, completion);
        } else {
            status = wide
                    ? ep.atomicPost64(code, operand, remote, rkey)
                    : ep.atomicPost32(code, (int) operand, remote, rkey);
        }
        return transfers.track(status, ep, origin, transfer, bytes);
    }

    private static int code(Operation operation) {
        return switch (operation) {
            case ADD -> Uct.ATOMIC_OP_ADD;
            case AND -> Uct.ATOMIC_OP_AND;
            case OR -> Uct.ATOMIC_OP_OR;
            case XOR -> Uct.ATOMIC_OP_XOR;
            case SWAP -> Uct.ATOMIC_OP_SWAP;
            case COMPARE_AND_SWAP -> Uct.ATOMIC_OP_CSWAP;
            case PUT, GET -> throw new IllegalArgumentException(operation + " is no atomic");
        };
    }
}
