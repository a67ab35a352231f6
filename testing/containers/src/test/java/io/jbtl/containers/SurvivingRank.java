package io.jbtl.containers;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.BitSet;

/**
 * A rank that streams numbered messages to every other until it has lost as many peers as its argument says. Then it
 * sends each peer that is left a hundred more, and ends when it has theirs.
 */
final class SurvivingRank {
    private static final int DATA = 1;
    private static final int LAST = 2;
    private static final int WARM_UP = 100;
    private static final int AFTERWARDS = 100;

    private final Btl btl;
    private final Context context;
    private final byte[] data = new byte[2000];
    private final long[] sent;
    private final long[] received;
    private final BitSet lost = new BitSet();
    private final BitSet awaited = new BitSet();

    private SurvivingRank(Btl btl) {
        this.btl = btl;
        this.context = btl.context(0);
        this.sent = new long[btl.size()];
        this.received = new long[btl.size()];
        awaited.set(0, btl.size());
        awaited.clear(btl.rank());
    }

    public static void main(String[] arguments) throws InterruptedException {
        try (Btl btl = Btl.open()) {
            new SurvivingRank(btl).run(Integer.parseInt(arguments[0]));
        }
    }

    private void run(int losses) throws InterruptedException {
        context.onReceive(DATA, message -> {
            if (message.header() != received[message.source()]++) {
                throw new AssertionError("a gap in the messages of rank " + message.source());
            }
        });
        context.onReceive(LAST, message -> awaited.clear(message.source()));
        context.onPeerFailure(failure -> {
            System.out.println("lost " + failure.rank());
            System.err.println(failure.getMessage());
            lost.set(failure.rank());
            awaited.clear(failure.rank());
        });
        int[] peers = awaited.stream().toArray();
        for (int peer : peers) {
            while (received[peer] < WARM_UP) {
                stream(peers);
            }
            System.out.println(
                    "to " + peer + ": " + context.endpoint(peer).route().transport());
        }
        System.out.println("streaming");
        while (lost.cardinality() < losses) {
            stream(peers);
        }
        for (int peer : peers) {
            if (lost.get(peer)) {
                expectRefusal(context.endpoint(peer));
                continue;
            }
            for (int i = 0; i < AFTERWARDS; i++) {
                context.endpoint(peer).send(DATA, sent[peer]++, data, 0, data.length);
            }
            context.endpoint(peer).send(LAST, 0, data, 0, 0);
        }
        while (!awaited.isEmpty()) {
            context.progressOrIdle();
        }
        System.out.println(btl.size() - 1 - lost.cardinality() + " left");
    }

    /** Never waits for one peer, so that a silent one is under back-pressure while the others carry on. */
    private void stream(int[] peers) throws InterruptedException {
        for (int peer : peers) {
            for (int burst = 0; burst < 10 && !lost.get(peer); burst++) {
                try {
                    if (!context.endpoint(peer)
                            .trySend(DATA, sent[peer], data, 0, data.length)
                            .shouldRetry()) {
                        sent[peer]++;
                    }
                } catch (PeerException failure) {
                    // The handler hears of it in the next progress.
                    break;
                }
            }
        }
        for (int i = 0; i < 100 && context.progress() > 0; i++) {
            Thread.onSpinWait();
        }
        Thread.sleep(5);
    }

    private void expectRefusal(Endpoint peer) {
        try {
            System.out.println("a send to a lost rank was " + peer.trySend(DATA, 0, data, 0, 0));
        } catch (PeerException refused) {
            System.out.println("refused " + refused.rank());
        }
    }
}
