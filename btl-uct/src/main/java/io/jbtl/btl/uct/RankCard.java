package io.jbtl.btl.uct;

import io.jbtl.conn.Station;
import io.jbtl.conn.WireReader;
import io.jbtl.conn.WireWriter;
import io.jbtl.discovery.plan.TlPlan;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Limits;
import java.util.List;

/**
 * This component's part of a rank's modex. It holds no address of a context: those come with each link's handshake.
 *
 * @param lanes the RDMA-only domains
 */
record RankCard(Station station, List<Offer> modules, List<Tl> lanes) {
    private static final int VERSION = 1;

    /** A transport of a memory domain. */
    record Tl(String domain, String name, boolean toEndpoint) {
        static Tl of(String domain, TlPlan transport) {
            return new Tl(domain, transport.name(), transport.connectsToEndpoint());
        }

        private static Tl read(WireReader in) {
            return new Tl(in.text(), in.text(), in.flag());
        }

        private void write(WireWriter out) {
            out.text(domain).text(name).flag(toEndpoint);
        }
    }

    /** One module. {@code rdma} holds its RDMA transport if that is not the one of its messages. */
    record Offer(Tl am, List<Tl> rdma, Limits limits, boolean rings) {
        private static Offer read(WireReader in) {
            Tl am = Tl.read(in);
            List<Tl> rdma = in.list(Tl::read);
            int capacity = in.number(Limits.MIN_CAPACITY, Records.MAX_PAYLOAD);
            int maxSendSize = in.number(Limits.MIN_EAGER_LIMIT, Records.MAX_PAYLOAD);
            int eagerLimit = in.number(Limits.MIN_EAGER_LIMIT, Math.min(capacity, maxSendSize));
            int rndvEagerLimit = in.number(0, eagerLimit);
            return new Offer(am, rdma, new Limits(eagerLimit, rndvEagerLimit, maxSendSize, capacity), in.flag());
        }

        private void write(WireWriter out) {
            am.write(out);
            out.list(rdma, Tl::write)
                    .number(limits.capacity())
                    .number(limits.maxSendSize())
                    .number(limits.eagerLimit())
                    .number(limits.rndvEagerLimit())
                    .flag(rings);
        }

        /** Returns what both ends can take. */
        Limits limitsWith(Offer other) {
            return new Limits(
                    Math.min(limits.eagerLimit(), other.limits.eagerLimit()),
                    Math.min(limits.rndvEagerLimit(), other.limits.rndvEagerLimit()),
                    Math.min(limits.maxSendSize(), other.limits.maxSendSize()),
                    Math.min(limits.capacity(), other.limits.capacity()));
        }
    }

    byte[] encode() {
        WireWriter out = new WireWriter().number(VERSION);
        station.write(out);
        return out.list(modules, Offer::write).list(lanes, Tl::write).toByteArray();
    }

    static RankCard decode(int rank, byte[] bytes) {
        WireReader in = new WireReader(bytes, "the UCT modex of rank " + rank);
        int version = in.number(0, Integer.MAX_VALUE);
        if (version != VERSION) {
            throw new BtlException("rank " + rank + " published a UCT modex of version " + version
                    + ", and this rank reads " + VERSION + ": run the same jbtl on every rank");
        }
        RankCard card = new RankCard(Station.read(in), in.list(Offer::read), in.list(Tl::read));
        in.end();
        return card;
    }
}
