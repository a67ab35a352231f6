package io.jbtl.btl.uct.ring;

import java.util.ArrayList;
import java.util.List;

/**
 * Shares one context's limited rings of one module among its peers: first to those that ask, and then, as the traffic
 * shifts, from the quietest holder to a much busier peer.
 */
public final class RingPool {
    /** The messages from a peer without a ring after which the holders are compared with it. */
    static final int CENSUS_MESSAGES = 1024;

    /** A holder gives way only to a peer that is this many times as busy, so that rings do not go back and forth. */
    private static final int MARGIN = 4;

    /** A link that has a ring. */
    interface Holder {
        /** Returns roughly how many messages the ring has carried since the last census. */
        long recentMessages();

        void startCensus();

        /** Asks the writer to leave the ring. */
        void recall();
    }

    private final int limit;
    private final List<Holder> holders = new ArrayList<>();
    private int census;

    public RingPool(int limit) {
        this.limit = limit;
    }

    boolean hasRoom() {
        return holders.size() < limit;
    }

    void add(Holder holder) {
        holders.add(holder);
    }

    void remove(Holder holder) {
        holders.remove(holder);
    }

    /** Returns a number that changes with each census, from which peers without a ring count their messages. */
    int census() {
        return census;
    }

    /** Recalls the quietest ring if it was far less busy than a peer that has sent {@link #CENSUS_MESSAGES}. */
    void holdCensus() {
        Holder quietest = null;
        for (int i = 0; i < holders.size(); i++) {
            if (quietest == null || holders.get(i).recentMessages() < quietest.recentMessages()) {
                quietest = holders.get(i);
            }
        }
        if (quietest != null && quietest.recentMessages() * MARGIN < CENSUS_MESSAGES) {
            quietest.recall();
        }
        for (int i = 0; i < holders.size(); i++) {
            holders.get(i).startCensus();
        }
        census++;
    }
}
