package io.jbtl.btl.uct.rma;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Transfer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One piece of a large put or get. It keeps all that it takes to post the piece again. A {@link StripedLane} pools them. */
public final class Stripe implements Transfer {
    boolean put;

    @Nullable
    Memory local;

    long localOffset;
    long length;
    long remoteAddress;

    @Nullable
    RegionKeys keys;

    @Nullable
    Transfer transfer;

    long serial;
    StripedLane.@Nullable Member member;
    private final StripedLane lane;

    Stripe(StripedLane lane) {
        this.lane = lane;
    }

    /** Returns whether a lane can carry this piece, and says for certain when it has. */
    public boolean suits(RmaLane carrier) {
        return carrier.acknowledges(put, length)
                && Objects.requireNonNull(keys).allows(carrier, put)
                && Registration.memh(Objects.requireNonNull(local), carrier.domain) != Registration.REFUSED;
    }

    /** Posts it, or returns false under back-pressure. */
    public boolean tryPostOn(RmaLane carrier) {
        Memory memory = Objects.requireNonNull(local);
        long rkey = Objects.requireNonNull(keys).rkey(carrier);
        return put
                ? carrier.tryPut(memory, localOffset, length, remoteAddress, rkey, this)
                : carrier.tryGet(memory, localOffset, length, remoteAddress, rkey, this);
    }

    @Override
    public void end(long value, @Nullable BtlException error) {
        lane.ended(this, error);
    }
}
