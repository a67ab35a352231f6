package io.jbtl.mpi.osc;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.RemoteRegion;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Contiguous puts and gets, as one-sided operations of the layer. Callers hold the progress lock. */
final class RegionAccess implements Completion, BooleanSupplier {
    private final ProgressEngine engine;
    private final Endpoint endpoint;
    private final RemoteRegion region;
    private final Backoff backoff;
    private int pending;
    private boolean written;
    private @Nullable BtlException failure;

    RegionAccess(ProgressEngine engine, Endpoint endpoint, RemoteRegion region) {
        this.engine = engine;
        this.endpoint = endpoint;
        this.region = region;
        backoff = new Backoff(engine);
    }

    void put(long offset, TypedBuffer data) {
        while (region.tryPut(offset, data.backingSegment(), data.position(0), data.bytes(), this)
                .shouldRetry()) {
            backoff.progressOnce();
        }
        pending++;
        written = true;
    }

    void get(long offset, TypedBuffer room, long length) {
        while (region.tryGet(offset, room.backingSegment(), room.position(0), length, this)
                .shouldRetry()) {
            backoff.progressOnce();
        }
        pending++;
    }

    /** Waits until their buffers are free and, if {@code remotely}, until the puts have arrived. */
    void flush(boolean remotely) {
        if (remotely && written) {
            while (endpoint.tryFlush(this).shouldRetry()) {
                backoff.progressOnce();
            }
            pending++;
            written = false;
        }
        engine.await(this);
        BtlException first = failure;
        if (first != null) {
            failure = null;
            throw first;
        }
    }

    @Override
    public boolean getAsBoolean() {
        return pending == 0;
    }

    @Override
    public void onComplete(@Nullable BtlException error) {
        pending--;
        if (failure == null) {
            failure = error;
        }
    }
}
