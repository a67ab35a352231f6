package io.jbtl.mpi.message;

import io.jbtl.mpi.Span;
import java.util.function.LongFunction;

/** A receive that asks for its span when it knows the message's size. */
final class SizedReceive extends Receive {
    private final LongFunction<Span> allocator;

    SizedReceive(Engine engine, LongFunction<Span> allocator) {
        super(engine);
        this.allocator = allocator;
    }

    @Override
    long matched(int source, int tag, long length) {
        try {
            redirect(engine.admit(allocator.apply(length), true));
        } catch (RuntimeException | Error e) {
            spoil(e);
        }
        return super.matched(source, tag, length);
    }
}
