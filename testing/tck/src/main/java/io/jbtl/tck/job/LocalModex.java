package io.jbtl.tck.job;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Modex;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Where the threads of one job exchange their addresses. */
public final class LocalModex {
    final String jobId = "local-" + UUID.randomUUID();

    private byte[][] round;
    private int rounds;
    private int published;
    private int gone = -1;

    public LocalModex(int size) {
        round = new byte[size][];
    }

    synchronized Modex exchange(int rank, byte[] mine, Duration timeout) {
        byte[][] all = round;
        int number = rounds;
        all[rank] = mine.clone();
        if (++published == all.length) {
            published = 0;
            rounds++;
            round = new byte[all.length][];
            notifyAll();
        }
        long start = System.nanoTime();
        while (rounds == number) {
            long left = timeout.toNanos() - (System.nanoTime() - start);
            if (gone >= 0) {
                throw new BtlException("rank " + gone + " ended before it published its addresses");
            }
            if (left <= 0) {
                List<Integer> late = IntStream.range(0, all.length)
                        .filter(other -> all[other] == null)
                        .boxed()
                        .toList();
                throw new BtlException(
                        "rank " + late.getFirst() + " did not open within " + timeout.toMillis() + " ms");
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new BtlException("interrupted while waiting for the other ranks", e);
            }
        }
        return other -> all[other].clone();
    }

    /** Ends the waits for a rank that will publish no more. */
    public synchronized void leave(int rank) {
        if (gone < 0) {
            gone = rank;
        }
        notifyAll();
    }
}
