package io.jbtl.mpi;

import io.jbtl.mpi.io.OpenFile;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.LongSupplier;

/**
 * A file that the members of a team have opened together, with {@link Team#openFile}: MPI's file.
 *
 * {@snippet :
 * try (TeamFile file = team.openFile(path, Set.of(CREATE, WRITE))) {
 *     // Each member sees every size-th double, from its own on.
 *     file.setView(8L * team.rank(), Datatype.DOUBLE, Datatype.DOUBLE.resized(0, 8L * team.size()), ByteOrder.nativeOrder());
 *     file.writeAll(0, Span.of(values));
 * }
 * }
 *
 * <p>An offset counts etypes of the view, which at first is all the file's bytes. An access returns the bytes that it has moved, which for a
 * read are fewer at the end of the file, and its span is then the caller's again. A fault is a {@link FileException}, and that of a
 * collective call is thrown on every member. An interrupt has no effect on a call.
 *
 * <p>The {@link Threading} of its {@link Mpi} says which threads may use it. One thread at a time may make collective calls.
 */
public sealed interface TeamFile extends AutoCloseable permits OpenFile {
    /** In place of an offset: at this rank's own pointer, which moves past what was accessed. */
    long AT_POINTER = -1;

    /** In place of an offset: at the pointer that the members share, which moves past what was asked for. In a collective, members follow each other in the order of their ranks. */
    long AT_SHARED_POINTER = -2;

    /** Deletes a file. Any thread may call it. */
    static void delete(Path path) {
        OpenFile.delete(path);
    }

    /** Returns the members. */
    Group group();

    /** Reads items from the view. */
    long read(long offset, Span room);

    /** Writes items to the view. */
    long write(long offset, Span data);

    /** Does a {@link #read} as a collective, which merges the members' accesses where those interleave. */
    long readAll(long offset, Span room);

    /** Does a {@link #write} in the same way. */
    long writeAll(long offset, Span data);

    /**
     * Says which bytes this rank sees, and sets both pointers to 0. It is collective.
     *
     * @param displacement the byte from which the filetype repeats, or {@link #AT_SHARED_POINTER}
     * @param order that of the numbers in the file. MPI's {@code external32} is big-endian
     */
    void setView(long displacement, Datatype etype, Datatype filetype, ByteOrder order);

    /** Returns the byte at which the view starts. */
    long displacement();

    /** Returns the byte of the file at which an offset lies. */
    long byteOffset(long offset);

    /** Returns the first offset that lies at or beyond the end of the file. */
    long end();

    /** Returns this rank's own pointer. */
    long pointer();

    /** Sets this rank's own pointer. */
    void seek(long offset);

    /** Returns the shared pointer. */
    long sharedPointer();

    /** Sets the shared pointer to what {@code offset} gives on rank 0, once every member has come. It is collective. */
    void seekShared(LongSupplier offset);

    /** Returns the size in bytes. */
    long size();

    /** Cuts the file, or extends it with zeros. It is collective. */
    void resize(long bytes);

    /** Makes the disk hold the first {@code bytes} of the file, and extends it with zeros if it is shorter. It is collective. */
    void preallocate(long bytes);

    /** Says whether each access is atomic, for which it locks the file. It is collective. */
    void setAtomic(boolean atomic);

    /** Returns what {@link #setAtomic} set. */
    boolean isAtomic();

    /** Writes all changes to the disk. It is collective. */
    void sync();

    /** Closes the file, and deletes it if it was opened with {@link StandardOpenOption#DELETE_ON_CLOSE}. It is collective, and a second call does nothing. */
    @Override
    void close();
}
