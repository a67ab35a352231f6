package io.jbtl.mpi.p2p;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.progress.ProgressEngine;
import java.util.function.LongFunction;

/** A receive that asks for its span when it knows the message's size. */
public final class AllocatingReceive extends ReceiveRequest {
    private final LongFunction<Span> allocator;

    public AllocatingReceive(ProgressEngine engine, LongFunction<Span> allocator) {
        super(engine);
        this.allocator = allocator;
    }

    @Override
    public long matched(int source, int tag, long length) {
        try {
            redirect(engine.checkSpan(allocator.apply(length), true));
        } catch (RuntimeException | Error e) {
            spoil(e);
        }
        return super.matched(source, tag, length);
    }
}
