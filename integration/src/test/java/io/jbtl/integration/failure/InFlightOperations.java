package io.jbtl.integration.failure;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.util.HashSet;
import java.util.Set;

/** Keeps puts, gets, atomics, sends in place and flushes in flight to one peer's region, and counts how they end. */
final class InFlightOperations implements Completion {
    static final int BYTES = 1 << 16;
    static final int TAG = 2;

    private final Set<BtlException> errors = new HashSet<>();
    private final Endpoint endpoint;
    private final RemoteRegion remote;
    private final Region local;
    private long owed;
    private long succeeded;

    InFlightOperations(Endpoint endpoint, byte[] key, Region local) {
        this.endpoint = endpoint;
        this.remote = endpoint.unpack(key);
        this.local = local;
    }

    /** Starts a round of operations, if the last has ended. */
    void keepBusy() {
        if (owed == 0) {
            start();
        }
    }

    void start() {
        count(remote.tryPut(8, local, 0, BYTES / 2, this));
        count(remote.tryGet(BYTES / 2, local, BYTES / 2, BYTES / 2, this));
        count(remote.tryAtomicLong(AtomicOp.ADD, 0, 1, new Fetch(this)));
        count(endpoint.trySend(TAG, 0, local, 0, Math.min(BYTES / 2, endpoint.maxSendSize()), this));
        count(endpoint.tryFlush(this));
    }

    /** Starts a get that cannot succeed without the owner's progress, since its key has not been granted. */
    void getThrough(byte[] newKey) {
        count(endpoint.unpack(newKey).tryGet(0, local, 0, 8, this));
    }

    private void count(Outcome outcome) {
        owed += outcome.shouldRetry() ? 0 : 1;
    }

    @Override
    public void onComplete(BtlException error) {
        owed--;
        if (error == null) {
            succeeded++;
        } else {
            errors.add(error);
        }
    }

    long owed() {
        return owed;
    }

    long succeeded() {
        return succeeded;
    }

    Set<BtlException> errors() {
        return errors;
    }
}
