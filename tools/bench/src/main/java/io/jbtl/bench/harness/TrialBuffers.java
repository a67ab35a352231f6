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

    /** The part between two ranks is the same both ways, so that a rank must receive what it sent. */
    public static TrialBuffers forAlltoall(int size, int rank, int ranks) {
        if ((long) size * ranks > 1 << 30) {
            throw new BadBenchmarkException(ranks + " parts of " + size + " bytes are more than 1 GiB.");
        }
        TrialBuffers buffers = new TrialBuffers(size * ranks);
        for (int i = 0; i < buffers.outgoing.length; i++) {
            buffers.outgoing[i] = (byte) ((i / size + rank + i % size) % 251 + 1);
        }
        return buffers;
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
