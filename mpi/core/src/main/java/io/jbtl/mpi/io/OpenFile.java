package io.jbtl.mpi.io;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.jbtl.mpi.Datatype;
import io.jbtl.mpi.FileException;
import io.jbtl.mpi.FileException.Reason;
import io.jbtl.mpi.Group;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TeamFile;
import io.jbtl.mpi.Window;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.spi.BtlException;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one kind of {@link TeamFile}. It has a duplicate of its team, and a window in which rank 0 keeps the shared pointer. */
public final class OpenFile implements TeamFile {
    private static final Set<StandardOpenOption> OPTIONS =
            EnumSet.of(READ, WRITE, CREATE, CREATE_NEW, APPEND, DELETE_ON_CLOSE);
    private static final List<Reason> REASONS = List.of(Reason.values());

    private final Team team;
    private final Path path;
    private final Set<StandardOpenOption> options;
    private final Window window;
    private final boolean alwaysLocks;

    /** Null once the file is closed. This object's monitor guards it, and the pointer. */
    private @Nullable DiskFile disk;

    private long pointer;
    private volatile View view = View.BYTES;
    private volatile boolean atomic;

    private OpenFile(Team team, Path path, Set<StandardOpenOption> options, FileLocking locking) {
        this.team = team;
        this.path = path;
        this.options = options;
        try {
            onRankZero(this::create);
            together(() -> disk = new DiskFile(path, options.contains(WRITE)));
            alwaysLocks = locking.isNeededFor(path);
            window = team.allocateWindow(team.rank() == 0 ? Long.BYTES : 0, Long.BYTES);
        } catch (RuntimeException e) {
            team.close();
            closeDisk();
            throw e;
        }
        window.lockAll();
        if (options.contains(APPEND)) {
            pointer = size();
            seekShared(this::end);
        }
    }

    public static TeamFile open(
            Supplier<Team> duplicate, Path path, Set<StandardOpenOption> options, FileLocking locking) {
        if (!OPTIONS.containsAll(options) || !(options.contains(READ) || options.contains(WRITE))) {
            throw new IllegalArgumentException("a file is opened with READ or WRITE, and with no other options than "
                    + OPTIONS + ", not with " + options);
        }
        return new OpenFile(duplicate.get(), Objects.requireNonNull(path, "path"), Set.copyOf(options), locking);
    }

    private void create() {
        try {
            if (options.contains(CREATE_NEW) || (options.contains(CREATE) && !Files.exists(path))) {
                Files.createFile(path);
            }
        } catch (IOException e) {
            // Another team may have created it just now.
            if (options.contains(CREATE_NEW) || !(e instanceof FileAlreadyExistsException)) {
                throw DiskFile.failure(path, e);
            }
        }
    }

    /** Does some work on every member, and waits for all. If it fails on one, it fails on all. */
    private void together(Runnable work) {
        RuntimeException own = null;
        try {
            work.run();
        } catch (FileException e) {
            own = e;
        } catch (BtlException e) {
            // The team itself has failed, so the members can agree on nothing, and others may be waiting for this one.
            team.revoke();
            throw e;
        } catch (RuntimeException e) {
            own = e;
        }
        // The least reason wins, with the lowest rank that has it.
        int[] worst = {
            own == null
                    ? REASONS.size()
                    : REASONS.indexOf(own instanceof FileException fault ? fault.reason() : Reason.OTHER),
            team.rank()
        };
        team.allreduce(Span.of(worst), Span.of(worst), Op.MIN_LOC);
        if (own != null) {
            throw own;
        } else if (worst[0] != REASONS.size()) {
            Reason reason = REASONS.get(worst[0]);
            throw new FileException(
                    reason, "the call on " + path + " failed on rank " + worst[1] + ", with " + reason, null);
        }
    }

    /** Does some work on one member, once all have ended their own accesses. */
    private void onRankZero(Runnable work) {
        team.barrier();
        together(() -> {
            if (team.rank() == 0) {
                work.run();
            }
        });
    }

    private synchronized DiskFile disk() {
        if (disk == null) {
            throw new IllegalStateException(path + " is closed");
        }
        return disk;
    }

    /** Runs an access, under the file's lock if that is needed. */
    synchronized long access(DiskFile.Access access, boolean writes) {
        return atomic || alwaysLocks ? disk().runLocked(access, writes) : disk().run(access);
    }

    @Override
    public Group group() {
        return team.group();
    }

    @Override
    public long read(long offset, Span room) {
        return independently(offset, checked(offset, room, false), false);
    }

    @Override
    public long write(long offset, Span data) {
        return independently(offset, checked(offset, data, true), true);
    }

    @Override
    public long readAll(long offset, Span room) {
        return collectively(offset, checked(offset, room, false), false);
    }

    @Override
    public long writeAll(long offset, Span data) {
        return collectively(offset, checked(offset, data, true), true);
    }

    private TypedBuffer checked(long offset, Span span, boolean writes) {
        requireAccess(writes);
        if (offset != AT_POINTER && offset != AT_SHARED_POINTER) {
            checkOffset(offset);
        }
        if (span.bytes() % view.etypeBytes() != 0) {
            throw new FileException(Reason.TYPE, span.bytes() + " bytes are no whole number of the view's etype", null);
        } else if (view.isEmpty() && writes && span.bytes() != 0) {
            throw new FileException(Reason.TYPE, "the view's filetype holds no data", null);
        }
        TypedBuffer items = (TypedBuffer) span;
        items.check(!writes, false);
        return view.isEmpty() ? TypedBuffer.EMPTY : items;
    }

    private void requireAccess(boolean writes) {
        var _ = disk();
        if (!options.contains(writes ? WRITE : READ)) {
            throw new FileException(
                    writes ? Reason.READ_ONLY : Reason.ACCESS,
                    path + " is not open for " + (writes ? "writing" : "reading"),
                    null);
        }
    }

    private static long checkOffset(long offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("offset " + offset + " lies before the start of the view");
        }
        return offset;
    }

    private Transfer transferAt(long offset, TypedBuffer items, boolean writes) {
        try {
            long from = Math.multiplyExact(offset, view.etypeBytes());
            var _ = view.positionOf(Math.addExact(from, items.bytes()));
            return new Transfer(view, from, items, writes);
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("offset " + offset + " lies beyond the largest file", e);
        }
    }

    private long independently(long offset, TypedBuffer items, boolean writes) {
        if (offset != AT_POINTER) {
            long at = offset == AT_SHARED_POINTER ? changeShared(items.bytes() / view.etypeBytes(), Op.SUM) : offset;
            return run(transferAt(at, items, writes));
        }
        synchronized (this) {
            return advance(run(transferAt(pointer, items, writes)));
        }
    }

    private long run(Transfer transfer) {
        return transfer.items().bytes() == 0
                ? 0
                : access(open -> IndependentAccess.run(open, transfer), transfer.writes());
    }

    private synchronized long advance(long moved) {
        pointer += moved / view.etypeBytes();
        return moved;
    }

    private long collectively(long offset, TypedBuffer items, boolean writes) {
        long at = offset == AT_POINTER
                ? pointer()
                : offset == AT_SHARED_POINTER ? takeInOrder(items.bytes() / view.etypeBytes()) : offset;
        Transfer transfer = transferAt(at, items, writes);
        long[] moved = {0};
        together(() -> {
            var merged = new TwoPhaseAccess(team, this, transfer);
            // An atomic access is one piece under one lock.
            moved[0] = !atomic && merged.paysOff() ? merged.run() : run(transfer);
        });
        return offset == AT_POINTER ? advance(moved[0]) : moved[0];
    }

    /** Moves the shared pointer past the etypes of all members, and returns the offset of this one's. */
    private long takeInOrder(long etypes) {
        long[] upToMine = {etypes};
        team.scan(Span.of(upToMine), Span.of(upToMine), Op.SUM);
        int last = team.size() - 1;
        long[] start = {team.rank() == last ? changeShared(upToMine[0], Op.SUM) : 0};
        team.bcast(Span.of(start), last);
        return start[0] + upToMine[0] - etypes;
    }

    private long changeShared(long operand, Op op) {
        long[] old = {0};
        window.getAccumulate(Span.of(new long[] {operand}), Span.of(old), 0, 0, 1, Datatype.LONG, op);
        return old[0];
    }

    @Override
    public void setView(long displacement, Datatype etype, Datatype filetype, ByteOrder order) {
        View[] made = {view};
        team.barrier();
        together(() -> {
            long start = displacement == AT_SHARED_POINTER ? byteOffset(sharedPointer()) : displacement;
            made[0] = new View(start, etype.size(), (TypeMap) filetype, !order.equals(ByteOrder.nativeOrder()));
            if (options.contains(WRITE) && !made[0].filetype().isAscending(1)) {
                throw new FileException(
                        Reason.TYPE, "the filetype of a writable file must not overlap itself, or go backwards", null);
            }
        });
        view = made[0];
        seek(0);
        seekShared(() -> 0);
    }

    @Override
    public long displacement() {
        return view.displacement();
    }

    @Override
    public long byteOffset(long offset) {
        return view.positionOf(
                transferAt(checkOffset(offset), TypedBuffer.EMPTY, false).from());
    }

    @Override
    public long end() {
        return view.end(size());
    }

    @Override
    public synchronized long pointer() {
        return pointer;
    }

    @Override
    public synchronized void seek(long offset) {
        pointer = checkOffset(offset);
    }

    @Override
    public long sharedPointer() {
        return changeShared(0, Op.NO_OP);
    }

    @Override
    public void seekShared(LongSupplier offset) {
        onRankZero(() -> changeShared(checkOffset(offset.getAsLong()), Op.REPLACE));
    }

    @Override
    public long size() {
        // Taking the lock makes a client of NFS ask its server.
        return access(DiskFile::size, false);
    }

    @Override
    public void resize(long bytes) {
        checkNewSize(bytes);
        onRankZero(() -> access(open -> open.resize(bytes), true));
    }

    @Override
    public void preallocate(long bytes) {
        checkNewSize(bytes);
        onRankZero(() -> access(open -> open.preallocate(bytes), true));
    }

    private void checkNewSize(long bytes) {
        requireAccess(true);
        if (bytes < 0) {
            throw new IllegalArgumentException("size " + bytes + " is negative");
        }
    }

    @Override
    public void setAtomic(boolean atomic) {
        this.atomic = atomic;
        team.barrier();
    }

    @Override
    public boolean isAtomic() {
        return atomic;
    }

    @Override
    public void sync() {
        together(() -> disk().run(DiskFile::sync));
    }

    private synchronized void closeDisk() {
        DiskFile open = disk;
        disk = null;
        if (open != null) {
            var _ = open.run(DiskFile::close);
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            if (disk == null) {
                return;
            }
        }
        // After a death, several of these steps throw one and the same exception, which try-with-resources cannot take.
        try {
            try {
                window.unlockAll();
                together(this::closeDisk);
            } finally {
                closeDisk();
                window.close();
            }
            if (options.contains(DELETE_ON_CLOSE)) {
                onRankZero(() -> {
                    if (Files.exists(path)) {
                        delete(path);
                    }
                });
            }
        } finally {
            team.close();
        }
    }

    public static void delete(Path path) {
        try {
            Files.delete(path);
        } catch (IOException e) {
            throw DiskFile.failure(path, e);
        }
    }
}
