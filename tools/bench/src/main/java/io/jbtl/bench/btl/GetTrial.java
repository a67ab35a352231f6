package io.jbtl.bench.btl;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.TrialBuffers;
import java.lang.foreign.MemorySegment;

/** {@code get}: rank 0 gets into a heap array, and waits for each. The other rank only makes progress. */
final class GetTrial extends RmaTrial {
    private final TrialBuffers payload;
    private final int size;
    private long issued;

    GetTrial(BtlSession session, int size) {
        if (size < 1) {
            throw new BadBenchmarkException("a get has at least 1 byte.");
        }
        super(session, size);
        this.size = size;
        payload = new TrialBuffers(size);
        mine.segment().copyFrom(MemorySegment.ofArray(payload.outgoing));
    }

    @Override
    public void run(int count) {
        for (int i = session.initiates() ? count : 0; i > 0; i--) {
            while (theirs.tryGetArray(0, payload.incoming, 0, size, this).shouldRetry()) {
                session.context.progressOrIdle();
            }
            await(++issued);
        }
    }

    @Override
    public void verify() {
        if (session.initiates()) {
            payload.verify();
        }
    }
}
