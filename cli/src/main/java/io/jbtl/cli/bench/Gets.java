package io.jbtl.cli.bench;

import io.jbtl.cli.UsageException;
import io.jbtl.spi.Route;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/** {@code get}: rank 0 gets into a heap array, and waits for each. The other rank only makes progress. */
final class Gets implements Trial {
    private final BtlSession session;
    private final Window window;
    private final Payload payload;
    private final int size;
    private long issued;

    Gets(BtlSession session, int size) {
        if (size < 1) {
            throw new UsageException("a get has at least 1 byte.");
        }
        this.session = session;
        this.size = size;
        payload = new Payload(size);
        window = new Window(session, size);
        window.mine.segment().copyFrom(MemorySegment.ofArray(payload.outgoing));
    }

    @Override
    public void run(int count) {
        for (int i = session.leads() ? count : 0; i > 0; i--) {
            while (window.theirs
                    .tryGetArray(0, payload.incoming, 0, size, window)
                    .shouldRetry()) {
                session.context.progressOrIdle();
            }
            window.await(++issued);
        }
    }

    @Override
    public void verify() {
        if (session.leads()) {
            payload.verify();
        }
    }

    @Override
    public Route route() {
        return window.route();
    }

    @Override
    public Map<String, Object> details() {
        return Map.of("path", window.path());
    }

    @Override
    public void close() {
        window.close();
    }
}
