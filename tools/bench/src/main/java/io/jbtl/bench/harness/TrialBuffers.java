package io.jbtl.bench.harness;

import java.util.Arrays;
import java.util.SplittableRandom;

/** The two heap buffers of a trial. Every rank sends the same bytes. One thread at a time may use it. */
public final class TrialBuffers {
    public final byte[] outgoing;
    public final byte[] incoming;

    public TrialBuffers(int size) {
        outgoing = new byte[size];
        incoming = new byte[size];
        new SplittableRandom(size).nextBytes(outgoing);
    }

    /** Checks the last message to arrive, and wipes it, so that the next check needs a new one. */
    public void verify() {
        int at = Arrays.mismatch(outgoing, incoming);
        if (at >= 0) {
            throw new IllegalStateException("a message of " + incoming.length + " bytes arrived wrong at byte " + at);
        }
        Arrays.fill(incoming, (byte) 0);
    }
}
