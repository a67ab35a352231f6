package io.jbtl.mpi.io;

import io.jbtl.mpi.FileException;
import io.jbtl.mpi.FileException.Reason;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * One rank's handle on a file. It is a {@link RandomAccessFile}, because an interrupt would close a {@code FileChannel}. One thread at a
 * time may use it.
 */
final class DiskFile {
    /** Work on the file, which returns a number of bytes. */
    interface Access {
        long run(DiskFile disk) throws IOException;
    }

    private static final int ZEROS_BYTES = 1 << 20;
    private static final long SHORTEST_NAP_NANOS = 20_000;
    private static final long LONGEST_NAP_NANOS = 5_000_000;

    /**
     * The system's lock belongs to the process: a second thread that asks for it gets an exception, and closing any handle on the file gives
     * it up. So the ranks and threads of this JVM take turns, at the one of these that the file's identity chooses.
     */
    private static final List<ReentrantLock> TURNS =
            Stream.generate(() -> new ReentrantLock(true)).limit(64).toList();

    final Path path;
    private final RandomAccessFile file;
    private final ReentrantLock turn;

    DiskFile(Path path, boolean writes) {
        this.path = path;
        try {
            // Opening for writing would create it.
            Object identity =
                    Files.readAttributes(path, BasicFileAttributes.class).fileKey();
            turn = TURNS.get(Math.floorMod(Objects.hashCode(identity), TURNS.size()));
            if (!Files.isReadable(path) || (writes && !Files.isWritable(path))) {
                throw new AccessDeniedException(path.toString());
            }
            file = new RandomAccessFile(path.toFile(), writes ? "rw" : "r");
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    static FileException failure(Path path, IOException cause) {
        Reason reason = switch (cause) {
            case NoSuchFileException _ -> Reason.NO_SUCH_FILE;
            case FileAlreadyExistsException _ -> Reason.EXISTS;
            case AccessDeniedException _ -> Reason.ACCESS;
            default -> isFull(path, cause) ? Reason.NO_SPACE : Reason.OTHER;
        };
        return new FileException(
                reason,
                cause instanceof FileSystemException ? cause.toString() : path + ": " + cause.getMessage(),
                cause);
    }

    /** Java gives only the system's message, which is in the user's language, so the disk is asked too. */
    private static boolean isFull(Path path, IOException cause) {
        File place = path.toFile();
        return String.valueOf(cause.getMessage()).contains("No space left")
                || (place.getTotalSpace() != 0 && place.getUsableSpace() == 0);
    }

    /** Runs an access, and throws its fault as a {@link FileException}. */
    long run(Access access) {
        try {
            return access.run(this);
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    /** Does the same under the system's lock on the whole file. It polls for that, since an interrupt in a wait would close the file. */
    long runLocked(Access access, boolean exclusive) {
        turn.lock();
        try {
            FileLock lock;
            for (long nap = SHORTEST_NAP_NANOS;
                    (lock = file.getChannel().tryLock(0, Long.MAX_VALUE, !exclusive)) == null;
                    nap = Math.min(2 * nap, LONGEST_NAP_NANOS)) {
                LockSupport.parkNanos(nap);
            }
            try {
                return access.run(this);
            } finally {
                lock.release();
            }
        } catch (IOException e) {
            throw failure(path, e);
        } finally {
            turn.unlock();
        }
    }

    /** Returns the bytes read, which are fewer only at the end of the file. */
    int read(long position, byte[] into, int at, int length) throws IOException {
        file.seek(position);
        int done = 0;
        for (int bytes; done < length && (bytes = file.read(into, at + done, length - done)) >= 0; ) {
            done += bytes;
        }
        return done;
    }

    void write(long position, byte[] from, int at, int length) throws IOException {
        file.seek(position);
        file.write(from, at, length);
    }

    long size() throws IOException {
        return file.length();
    }

    long resize(long bytes) throws IOException {
        file.setLength(bytes);
        return bytes;
    }

    /** Java has no call that reserves space, and the file may have holes. So this writes what the file has again, and then zeros. */
    long preallocate(long bytes) throws IOException {
        long before = size();
        File place = path.toFile();
        if (place.getTotalSpace() != 0 && bytes - before > place.getFreeSpace()) {
            throw new FileException(
                    Reason.NO_SPACE,
                    path + ": the disk has " + place.getFreeSpace() + " bytes free, and needs " + (bytes - before),
                    null);
        }
        byte[] piece = new byte[(int) Math.min(bytes, ZEROS_BYTES)];
        for (long at = 0; at < bytes; at += piece.length) {
            int length = (int) Math.min(piece.length, bytes - at);
            Arrays.fill(piece, read(at, piece, 0, length), length, (byte) 0);
            write(at, piece, 0, length);
        }
        return bytes;
    }

    long sync() throws IOException {
        file.getFD().sync();
        return 0;
    }

    long close() throws IOException {
        turn.lock();
        try {
            file.close();
            return 0;
        } finally {
            turn.unlock();
        }
    }
}
