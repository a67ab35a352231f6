package mpi;

import java.nio.Buffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file that the members of a communicator have opened together. Offsets count etypes of the view. One thread at a time
 * may use it. Every access has ended when its call returns, so its buffer is then the caller's, and a request is done.
 * The collective accesses, named {@code All}, do not wait for the other members. By default an error throws.
 */
public final class File {
    private @Nullable SharedFile file;
    private @Nullable Status begun;
    private Errhandler errhandler = Errhandler.RETURN;
    private Info hints;

    /** Opens a file. It is collective. */
    public File(Comm comm, String filename, int amode) throws MPIException {
        this(comm, filename, amode, MPI.INFO_NULL);
    }

    /** Opens a file, and keeps hints that have no effect. It is collective. */
    public File(Comm comm, String filename, int amode, Info info) throws MPIException {
        try {
            hints = Info.copyOf(info);
            file = new SharedFile(comm.team(), filename, amode);
        } catch (RuntimeException e) {
            throw Errhandler.RETURN.raise("new File", e);
        }
    }

    private SharedFile file() {
        if (file == null) {
            throw new ClassedFault(MPI.ERR_FILE, "the file is closed");
        }
        return file;
    }

    private MPIException raise(String call, RuntimeException cause) {
        return errhandler.raise(call, cause);
    }

    private void requireNoneBegun() {
        if (begun != null) {
            throw new ClassedFault(MPI.ERR_REQUEST, "the last split collective has not been ended");
        }
    }

    private Status end() {
        Status status = begun;
        if (status == null) {
            throw new ClassedFault(MPI.ERR_REQUEST, "no split collective has begun");
        }
        begun = null;
        return status;
    }

    /** Closes the file. It is collective. */
    public void close() throws MPIException {
        try {
            SharedFile open = file();
            file = null;
            open.close();
        } catch (RuntimeException e) {
            throw raise("close", e);
        }
    }

    /** Deletes a file. */
    public static void delete(String filename) throws MPIException {
        try {
            var _ = SharedFile.io(() -> {
                Files.delete(Path.of(filename));
                return true;
            });
        } catch (RuntimeException e) {
            throw Errhandler.RETURN.raise("delete", e);
        }
    }

    /** Deletes a file. */
    public static void delete(String filename, Info info) throws MPIException {
        delete(filename);
    }

    /** Cuts or extends the file to this many bytes. It is collective. */
    public void setSize(long size) throws MPIException {
        try {
            file().resize(size, true);
        } catch (RuntimeException e) {
            throw raise("setSize", e);
        }
    }

    /** Extends the file to at least this many bytes, without reserving disk space. It is collective. */
    public void preallocate(long size) throws MPIException {
        try {
            file().resize(size, false);
        } catch (RuntimeException e) {
            throw raise("preallocate", e);
        }
    }

    /** Returns the size in bytes. */
    public long getSize() throws MPIException {
        try {
            return file().size();
        } catch (RuntimeException e) {
            throw raise("getSize", e);
        }
    }

    /** Returns the members. */
    public Group getGroup() throws MPIException {
        try {
            return new Group(file().team.group());
        } catch (RuntimeException e) {
            throw raise("getGroup", e);
        }
    }

    /** Returns the flags that it was opened with. */
    public int getAMode() throws MPIException {
        try {
            return file().mode;
        } catch (RuntimeException e) {
            throw raise("getAMode", e);
        }
    }

    /** Says which bytes this rank sees, and sets both pointers to 0. It is collective. {@code datarep} is {@code native} or {@code internal}. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) throws MPIException {
        try {
            file().setView(disp, etype, filetype, datarep);
        } catch (RuntimeException e) {
            throw raise("setView", e);
        }
    }

    /** Does the same, and keeps the hints. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) throws MPIException {
        try {
            setView(disp, etype, filetype, datarep);
            setInfo(info);
        } catch (RuntimeException e) {
            throw raise("setView", e);
        }
    }

    /** Moves this rank's pointer. */
    public void seek(long offset, int whence) throws MPIException {
        try {
            file().pointer = file().sought(file().pointer, offset, whence);
        } catch (RuntimeException e) {
            throw raise("seek", e);
        }
    }

    /** Returns this rank's pointer. */
    public long getPosition() throws MPIException {
        try {
            return file().pointer;
        } catch (RuntimeException e) {
            throw raise("getPosition", e);
        }
    }

    /** Returns the byte of the file at which an offset lies. */
    public long getByteOffset(long offset) throws MPIException {
        try {
            return file().tiling.place(file().sought(0, offset, MPI.SEEK_SET) * file().tiling.etypeBytes);
        } catch (RuntimeException e) {
            throw raise("getByteOffset", e);
        }
    }

    /** Moves the shared pointer. It is collective. */
    public void seekShared(long offset, int whence) throws MPIException {
        try {
            file().seekShared(offset, whence);
        } catch (RuntimeException e) {
            throw raise("seekShared", e);
        }
    }

    /** Returns the shared pointer. */
    public long getPositionShared() throws MPIException {
        try {
            return file().sharedPointer();
        } catch (RuntimeException e) {
            throw raise("getPositionShared", e);
        }
    }

    /** Returns a type's extent in the file, in elements of its base type. */
    public int getTypeExtent(Datatype type) throws MPIException {
        try {
            return type.getExtent();
        } catch (RuntimeException e) {
            throw raise("getTypeExtent", e);
        }
    }

    /** Says whether each access holds the file system's lock on the file. It is collective. */
    public void setAtomicity(boolean atomicity) throws MPIException {
        try {
            file().atomic = atomicity;
            file().team.barrier();
        } catch (RuntimeException e) {
            throw raise("setAtomicity", e);
        }
    }

    /** Returns what {@link #setAtomicity} set. */
    public boolean getAtomicity() throws MPIException {
        try {
            return file().atomic;
        } catch (RuntimeException e) {
            throw raise("getAtomicity", e);
        }
    }

    /** Writes all changes to the disk. It is collective. */
    public void sync() throws MPIException {
        try {
            file().sync();
        } catch (RuntimeException e) {
            throw raise("sync", e);
        }
    }

    /** Returns the view. */
    public FileView getView() {
        return file().tiling.view;
    }

    /** Reads items at an offset. */
    public Status readAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().at(offset, Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readAt", e);
        }
    }

    /** Does a {@link #readAt}, and returns a request for it. */
    public Request iReadAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().at(offset, Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("iReadAt", e);
        }
    }

    /** Reads items at an offset, as a collective. */
    public Status readAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().at(offset, Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readAtAll", e);
        }
    }

    /** Does a {@link #readAtAll}, and returns a request for it. */
    public Request iReadAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().at(offset, Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("iReadAtAll", e);
        }
    }

    /** Does a {@link #readAtAll}, and keeps its status. */
    public void readAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            requireNoneBegun();
            begun = new Status(file().at(offset, Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readAtAllBegin", e);
        }
    }

    /** Returns the status of {@link #readAtAllBegin}. */
    public Status readAtAllEnd(@Nullable Object buf) throws MPIException {
        try {
            return end();
        } catch (RuntimeException e) {
            throw raise("readAtAllEnd", e);
        }
    }

    /** Reads items at this rank's pointer. */
    public Status read(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().atOwnPointer(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("read", e);
        }
    }

    /** Does a {@link #read}, and returns a request for it. */
    public Request iRead(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().atOwnPointer(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("iRead", e);
        }
    }

    /** Reads items at this rank's pointer, as a collective. */
    public Status readAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().atOwnPointer(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readAll", e);
        }
    }

    /** Does a {@link #readAll}, and returns a request for it. */
    public Request iReadAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().atOwnPointer(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("iReadAll", e);
        }
    }

    /** Does a {@link #readAll}, and keeps its status. */
    public void readAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            requireNoneBegun();
            begun = new Status(file().atOwnPointer(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readAllBegin", e);
        }
    }

    /** Returns the status of {@link #readAllBegin}. */
    public Status readAllEnd(@Nullable Object buf) throws MPIException {
        try {
            return end();
        } catch (RuntimeException e) {
            throw raise("readAllEnd", e);
        }
    }

    /** Reads items at the shared pointer. */
    public Status readShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().atSharedPointer(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readShared", e);
        }
    }

    /** Does a {@link #readShared}, and returns a request for it. */
    public Request iReadShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().atSharedPointer(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("iReadShared", e);
        }
    }

    /** Reads items at the shared pointer, in the order of the ranks. It is collective. */
    public Status readOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().inOrder(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readOrdered", e);
        }
    }

    /** Does a {@link #readOrdered}, and keeps its status. */
    public void readOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            requireNoneBegun();
            begun = new Status(file().inOrder(Buffers.span(buf, count, type), false));
        } catch (RuntimeException e) {
            throw raise("readOrderedBegin", e);
        }
    }

    /** Returns the status of {@link #readOrderedBegin}. */
    public Status readOrderedEnd(@Nullable Object buf) throws MPIException {
        try {
            return end();
        } catch (RuntimeException e) {
            throw raise("readOrderedEnd", e);
        }
    }

    /** Writes items at an offset. */
    public Status writeAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().at(offset, Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeAt", e);
        }
    }

    /** Does a {@link #writeAt}, and returns a request for it. */
    public Request iWriteAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().at(offset, Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("iWriteAt", e);
        }
    }

    /** Writes items at an offset, as a collective. */
    public Status writeAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().at(offset, Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeAtAll", e);
        }
    }

    /** Does a {@link #writeAtAll}, and returns a request for it. */
    public Request iWriteAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().at(offset, Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("iWriteAtAll", e);
        }
    }

    /** Does a {@link #writeAtAll}, and keeps its status. */
    public void writeAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            requireNoneBegun();
            begun = new Status(file().at(offset, Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeAtAllBegin", e);
        }
    }

    /** Returns the status of {@link #writeAtAllBegin}. */
    public Status writeAtAllEnd(@Nullable Object buf) throws MPIException {
        try {
            return end();
        } catch (RuntimeException e) {
            throw raise("writeAtAllEnd", e);
        }
    }

    /** Writes items at this rank's pointer. */
    public Status write(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().atOwnPointer(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("write", e);
        }
    }

    /** Does a {@link #write}, and returns a request for it. */
    public Request iWrite(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().atOwnPointer(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("iWrite", e);
        }
    }

    /** Writes items at this rank's pointer, as a collective. */
    public Status writeAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().atOwnPointer(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeAll", e);
        }
    }

    /** Does a {@link #writeAll}, and returns a request for it. */
    public Request iWriteAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().atOwnPointer(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("iWriteAll", e);
        }
    }

    /** Does a {@link #writeAll}, and keeps its status. */
    public void writeAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            requireNoneBegun();
            begun = new Status(file().atOwnPointer(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeAllBegin", e);
        }
    }

    /** Returns the status of {@link #writeAllBegin}. */
    public Status writeAllEnd(@Nullable Object buf) throws MPIException {
        try {
            return end();
        } catch (RuntimeException e) {
            throw raise("writeAllEnd", e);
        }
    }

    /** Writes items at the shared pointer. */
    public Status writeShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().atSharedPointer(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeShared", e);
        }
    }

    /** Does a {@link #writeShared}, and returns a request for it. */
    public Request iWriteShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return Request.finished(file().atSharedPointer(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("iWriteShared", e);
        }
    }

    /** Writes items at the shared pointer, in the order of the ranks. It is collective. */
    public Status writeOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            return new Status(file().inOrder(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeOrdered", e);
        }
    }

    /** Does a {@link #writeOrdered}, and keeps its status. */
    public void writeOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            requireNoneBegun();
            begun = new Status(file().inOrder(Buffers.span(buf, count, type), true));
        } catch (RuntimeException e) {
            throw raise("writeOrderedBegin", e);
        }
    }

    /** Returns the status of {@link #writeOrderedBegin}. */
    public Status writeOrderedEnd(@Nullable Object buf) throws MPIException {
        try {
            return end();
        } catch (RuntimeException e) {
            throw raise("writeOrderedEnd", e);
        }
    }

    /** Keeps a copy of the hints. */
    public void setInfo(Info info) throws MPIException {
        try {
            hints = Info.copyOf(info);
        } catch (RuntimeException e) {
            throw raise("setInfo", e);
        }
    }

    /** Returns a copy of the hints. */
    public Info getInfo() throws MPIException {
        try {
            return Info.copyOf(hints);
        } catch (RuntimeException e) {
            throw raise("getInfo", e);
        }
    }

    /** Says what an error in a call of this object does. */
    public void setErrhandler(Errhandler errhandler) throws MPIException {
        try {
            this.errhandler = Objects.requireNonNull(errhandler, "errhandler");
        } catch (RuntimeException e) {
            throw raise("setErrhandler", e);
        }
    }

    /** Returns what {@link #setErrhandler} set. */
    public Errhandler getErrhandler() throws MPIException {
        try {
            return errhandler;
        } catch (RuntimeException e) {
            throw raise("getErrhandler", e);
        }
    }

    /** Ends the job if an error would. */
    public void callErrhandler(int errorCode) throws MPIException {
        errhandler.call(errorCode);
    }
}
