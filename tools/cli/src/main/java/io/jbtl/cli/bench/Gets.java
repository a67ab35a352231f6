package io.jbtl.cli.bench;

import io.jbtl.cli.UsageException;
import java.lang.foreign.MemorySegment;

/** {@code get}: rank 0 gets into a heap array, and waits for each. The other rank only makes progress. */
final class Gets extends WindowTrial {
    private final Payload payload;
    private final int size;
    private long issued;

    Gets(BtlSession session, int size) {
        if (size < 1) {
            throw new UsageException("a get has at least 1 byte.");
        }
        super(session, size);
        this.size = size;
        payload = new Payload(size);
        mine.segment().copyFrom(MemorySegment.ofArray(payload.outgoing));
    }

    @Override
    public void run(int count) {
        for (int i = session.leads() ? count : 0; i > 0; i--) {
            while (theirs.tryGetArray(0, payload.incoming, 0, size, this).shouldRetry()) {
                session.context.progressOrIdle();
            }
            await(++issued);
        }
    }

    @Override
    public void verify() {
        if (session.leads()) {
            payload.verify();
        }
    }
}
