package io.jbtl.bench.btl;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Outcome;

/** {@code atomic}: rank 0 adds 1 to a word, and waits for what it held. The other rank only makes progress. */
final class FetchAddTrial extends RmaTrial {
    private final Fetch fetch = new Fetch();
    private final boolean wide;
    private final boolean initiates;
    private long added;
    private long wrong;

    FetchAddTrial(BtlSession session, int size) {
        if (size != Integer.BYTES && size != Long.BYTES) {
            throw new BadBenchmarkException("an atomic has 4 or 8 bytes, not " + size + ".");
        }
        super(session, size);
        wide = size == Long.BYTES;
        initiates = session.initiates();
    }

    @Override
    public void run(int count) {
        for (int i = initiates ? count : 0; i > 0; i--) {
            while (add().shouldRetry()) {
                context.progressOrIdle();
            }
            while (!fetch.isDone()) {
                context.progressOrIdle();
            }
            if (fetch.value() != (wide ? added : (int) added)) {
                wrong++;
            }
            added++;
        }
    }

    private Outcome add() {
        return wide ? theirs.tryAtomicLong(AtomicOp.ADD, 0, 1, fetch) : theirs.tryAtomicInt(AtomicOp.ADD, 0, 1, fetch);
    }

    @Override
    public void verify() {
        if (wrong > 0) {
            throw new IllegalStateException(wrong + " of " + added + " atomics fetched a wrong value");
        }
    }
}
