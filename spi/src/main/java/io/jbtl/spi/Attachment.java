package io.jbtl.spi;

import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Operation;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.spi.provider.RemoteMemory.Path;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The holder's state of one peer's region: whether the owner has granted it, and how each operation reaches it. */
final class Attachment {
    private static final int UNGRANTED = -1;

    final long handle;
    final long size;

    /** A bit for each {@link Wire#code} that may access the mapping now. */
    int directCodes;

    private final Channel channel;
    private final Path[] paths = new Path[Wire.CODES];
    private final ByteArrayOutputStream grant = new ByteArrayOutputStream(0);
    private int slot = UNGRANTED;
    private long putLimit = Long.MAX_VALUE;
    private long getLimit = Long.MAX_VALUE;
    private @Nullable RemoteMemory memory;
    private NativeLanes.@Nullable Track track;

    /** The layer's own view. It needs no arena, since only the context uses it, and unmaps it. */
    private MemorySegment mapped = MemorySegment.NULL;

    private @Nullable Arena userArena;
    private @Nullable MemorySegment userMapping;

    /** Why it takes no new operation. Those that it has accepted go on, if it was granted. */
    private volatile @Nullable RuntimeException stopped;

    private @Nullable BtlException refusal;

    Attachment(Channel channel, long handle, long size) {
        this.channel = channel;
        this.handle = handle;
        this.size = size;
        Arrays.fill(paths, Path.EMULATED);
    }

    void addToGrant(byte[] part) {
        Wire.require(grant.size() + part.length <= Memory.MAX_GRANT, "a grant that is too long");
        grant.writeBytes(part);
    }

    void granted(int given) {
        Wire.require(isAwaitingOwner() && given >= 0 && given < Wire.SLOTS, "a malformed grant");
        try {
            channel.link.attach(grant.toByteArray(), size).ifPresent(this::use);
            slot = given;
        } catch (BtlException e) {
            refuse(e);
        }
    }

    private void use(RemoteMemory reached) {
        memory = reached;
        putLimit = wholeWords(reached.limit(Operation.PUT));
        getLimit = wholeWords(reached.limit(Operation.GET));
        int direct = 0;
        for (int code = 0; code < Wire.CODES; code++) {
            paths[code] = reached.path(Wire.operation(code), Wire.bytes(code), Wire.isFetching(code));
            if (paths[code] == Path.DIRECT) {
                direct |= 1 << code;
            } else if (paths[code] == Path.NATIVE && track == null) {
                track = channel.carriers.natives.track(reached.lane());
            }
        }
        if (direct != 0) {
            mapped = reached.map(Arena.global()).orElseThrow();
            directCodes = stopped == null ? direct : 0;
        }
    }

    /** Pieces end between the elements of any array. */
    private static long wholeWords(long limit) {
        return Math.max(Long.BYTES, limit & -Long.BYTES);
    }

    void revoked() {
        BtlException cause =
                new BtlException("the key of the " + this + " is revoked: its owner has closed the region");
        if (isAwaitingOwner()) {
            refuse(cause);
        } else {
            channel.attachments.release(this, cause);
        }
    }

    private void refuse(BtlException cause) {
        refusal = cause;
        channel.attachments.release(this, cause);
    }

    /** Takes no more operations, and returns whether that is news. */
    boolean stop(RuntimeException cause) {
        directCodes = 0;
        boolean first = stopped == null;
        if (first) {
            stopped = cause;
        }
        return first;
    }

    /** Any thread may call it. */
    boolean isStopped() {
        return stopped != null;
    }

    void checkOpen() {
        RuntimeException cause = stopped;
        if (cause instanceof BtlException) {
            throw new BtlException(String.valueOf(cause.getMessage()), cause);
        } else if (cause != null) {
            throw new IllegalStateException(cause.getMessage(), cause);
        }
    }

    void checkAllowed(int code) {
        checkOpen();
        if (paths[code] == Path.NONE) {
            throw forbidden(code);
        }
    }

    /** Returns whether a queued operation may be issued. If it never may, it fails. */
    boolean admits(Op op) {
        if (refusal != null) {
            op.fail(refusal);
        } else if (paths[op.code] == Path.NONE) {
            op.fail(forbidden(op.code));
        }
        return isGranted() && op.error == null;
    }

    private BtlException forbidden(int code) {
        String name = Wire.operation(code).name().toLowerCase(Locale.ROOT).replace('_', '-');
        String what = Wire.isAtomic(code) ? Wire.bytes(code) * Byte.SIZE + "-bit atomic " + name : name;
        return new BtlException("a " + what + " on the " + this + " is allowed neither natively nor by emulation over "
                + route() + ": see btl_uct_<md>_flags and btl_uct_<md>_atomic_flags in 'jbtl info', on both ranks");
    }

    boolean isGranted() {
        return slot != UNGRANTED;
    }

    private boolean isAwaitingOwner() {
        return !isGranted() && refusal == null;
    }

    Path path(int code) {
        return paths[code];
    }

    int slot() {
        return slot;
    }

    long putLimit() {
        return putLimit;
    }

    long getLimit() {
        return getLimit;
    }

    MemorySegment mapped() {
        return mapped;
    }

    RemoteMemory memory() {
        return Objects.requireNonNull(memory);
    }

    NativeLanes.Track track() {
        return Objects.requireNonNull(track);
    }

    Route route() {
        return memory == null ? channel.link.route() : memory.route();
    }

    Optional<MemorySegment> userMapping() {
        if (userArena == null && memory != null) {
            userArena = Arena.ofShared();
            userMapping = memory.map(userArena).orElse(null);
        }
        return Optional.ofNullable(userMapping);
    }

    /** Ends the user's mapping, unless a native call or I/O holds it. */
    boolean tryEndUserMapping() {
        try {
            if (userArena != null && userArena.scope().isAlive()) {
                userArena.close();
            }
            return true;
        } catch (IllegalStateException held) {
            return false;
        }
    }

    /** Unmaps the region, unless the user's mapping cannot end yet. */
    boolean tryDetach() {
        if (!tryEndUserMapping()) {
            return false;
        }
        mapped = MemorySegment.NULL;
        if (memory != null) {
            memory.close();
            memory = null;
        }
        return true;
    }

    @Override
    public String toString() {
        return "region of " + size + " bytes at rank " + channel.peer.rank();
    }
}
