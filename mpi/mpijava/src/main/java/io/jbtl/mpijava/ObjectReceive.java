package io.jbtl.mpijava;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.object.Parcels;
import java.util.function.LongFunction;

/** A receive of objects. It takes the bytes whenever they come, and {@link #finish} makes objects of them. */
public final class ObjectReceive implements LongFunction<Span> {
    private final ObjectItems items;
    private Span message = Span.empty();

    public ObjectReceive(ObjectItems items) {
        this.items = items;
    }

    @Override
    public Span apply(long bytes) {
        message = Parcels.allocate(bytes);
        return message;
    }

    /** Returns the number of objects. */
    public int finish() {
        return items.deserialize(message);
    }
}
