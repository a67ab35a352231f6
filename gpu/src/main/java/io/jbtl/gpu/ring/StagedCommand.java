package io.jbtl.gpu.ring;

import io.jbtl.gpu.memory.StagingBuffer;
import io.jbtl.gpu.staging.DeviceProtocol;
import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a command that touches device memory: it moves the bytes, waits to hear that they are there, and then raises
 * the counter. Each ring has one, and posts nothing else meanwhile. Only the ring's thread calls it.
 */
final class StagedCommand {
    private enum Step {
        DATA,
        CONFIRM,
        ADD,
        END
    }

    private final Endpoint endpoint;
    private final @Nullable StagingBuffer staging;
    private final Command command;

    /** A flush carries no name, so an answer to it counts only if no later one is due. */
    private int flushes;

    private final Completion onFlush = error -> hear(--flushes == 0, error);
    private Step step = Step.END;
    private long request;
    private long sent;
    private long stagedFrom;
    private long stagedTo;
    private boolean waiting;
    private @Nullable BtlException failure;

    /** {@code staging} is null where this rank has no device memory. */
    StagedCommand(Endpoint endpoint, @Nullable StagingBuffer staging, Command command) {
        this.endpoint = endpoint;
        this.staging = staging;
        this.command = command;
    }

    /** Starts on the ring's command. */
    void begin(long request) {
        this.request = request;
        step = command.source == null ? Step.ADD : Step.DATA;
        sent = 0;
        stagedTo = 0;
        waiting = false;
        failure = null;
    }

    /** Sends about {@code budget} bytes at most, and returns whether the command has ended. It throws if that has failed. */
    boolean advance(long budget) {
        long limit = sent + budget;
        while (!waiting) {
            if (failure != null) {
                throw failure;
            } else if (step == Step.END) {
                return true;
            } else if (sent >= limit || !tryStep()) {
                break;
            }
        }
        return false;
    }

    /** Returns a number that changes as the command goes on. */
    long position() {
        return sent;
    }

    private boolean tryStep() {
        if (step == Step.DATA && sent < command.length) {
            return trySendPiece(Objects.requireNonNull(command.source), Objects.requireNonNull(command.target));
        }
        if (step == Step.DATA) {
            step = Step.CONFIRM;
        }
        boolean accepted = step == Step.CONFIRM
                ? tryConfirm(Objects.requireNonNull(command.target))
                : tryAdd(Objects.requireNonNull(command.counter));
        if (accepted) {
            step = step == Step.CONFIRM && command.counter != null ? Step.ADD : Step.END;
        }
        return accepted;
    }

    private boolean trySendPiece(ViewEntry.Local source, ViewEntry.Remote target) {
        Region host = source.host();
        if (sent >= stagedTo) {
            stagedFrom = sent;
            stagedTo = Math.min(command.length, sent + StagingBuffer.BYTES);
            if (host == null) {
                Objects.requireNonNull(source.device())
                        .read(command.sourceOffset + sent, Objects.requireNonNull(staging), stagedTo - sent);
            }
        }
        MemorySegment bytes = host == null ? Objects.requireNonNull(staging).bytes : host.segment();
        long at = host == null ? sent - stagedFrom : command.sourceOffset + sent;
        int length = (int) Math.min(stagedTo - sent, endpoint.eagerLimit() - Long.BYTES);
        RemoteRegion remote = target.host();
        if (remote == null) {
            Claim claim = endpoint.tryClaim(DeviceProtocol.WRITE, target.id(), Long.BYTES + length);
            if (claim == null) {
                return false;
            }
            claim.putLong(0, command.targetOffset + sent)
                    .put(Long.BYTES, bytes, at, length)
                    .commit();
        } else if (remote.tryPut(command.targetOffset + sent, bytes, at, length).shouldRetry()) {
            return false;
        }
        sent += length;
        return true;
    }

    private boolean tryConfirm(ViewEntry.Remote target) {
        waiting = true;
        flushes += target.host() == null ? 0 : 1;
        Outcome outcome = target.host() == null
                ? endpoint.trySend(DeviceProtocol.CONFIRM, request, target.id())
                : endpoint.tryFlush(onFlush);
        if (outcome.shouldRetry()) {
            waiting = false;
            flushes -= target.host() == null ? 0 : 1;
        }
        return !outcome.shouldRetry();
    }

    private boolean tryAdd(ViewEntry.Remote counter) {
        endpoint.fence();
        RemoteRegion remote = counter.host();
        if (remote != null) {
            return !remote.tryAtomicLong(AtomicOp.ADD, command.counterOffset, command.addend)
                    .shouldRetry();
        }
        Claim claim = endpoint.tryClaim(DeviceProtocol.ADD, request, DeviceProtocol.ADD_BYTES);
        if (claim != null) {
            waiting = true;
            claim.putLong(0, counter.id())
                    .putLong(Long.BYTES, command.counterOffset)
                    .putLong(2 * Long.BYTES, command.addend)
                    .commit();
        }
        return claim != null;
    }

    /** Takes the peer's answer. One to a command that was given up is dropped. */
    void answer(long answered, boolean success) {
        hear(
                answered == request,
                success ? null : new BtlException("its device region is closed, or its driver has failed"));
    }

    private void hear(boolean awaited, @Nullable BtlException error) {
        if (awaited) {
            waiting = false;
            failure = error;
        }
    }
}
