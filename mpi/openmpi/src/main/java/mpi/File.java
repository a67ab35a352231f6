package mpi;

import static io.jbtl.mpi.TeamFile.AT_POINTER;
import static io.jbtl.mpi.TeamFile.AT_SHARED_POINTER;

import io.jbtl.mpi.TeamFile;
import java.nio.Buffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A file that the members of a communicator have opened together. Offsets count etypes of the view. One thread at a time may make its
 * collective calls. Every access has ended when its call returns, so its buffer is then the caller's, and a request is done. The
 * collective accesses that return a request do not wait for the other members, and so are not merged. By default an error throws.
 */
public final class File {
    private final Errors errors = new Errors(Errhandler.RETURN, null);
    private final RankSession session;
    private final int amode;
    private @Nullable TeamFile file;
    private @Nullable Status begun;
    private FileView view;
    private Info hints;

    /** Opens a file. It is collective. */
    public File(Comm comm, String filename, int amode) throws MPIException {
        this(comm, filename, amode, new Info());
    }

    /** Opens a file, and keeps hints that have no effect. It is collective. */
    public File(Comm comm, String filename, int amode, Info info) throws MPIException {
        this.amode = amode;
        file = Errors.THROWN.call("new File", () -> comm.team().openFile(path(filename), options(amode)));
        session = comm.session;
        hints = Info.copyOf(info);
        view = new FileView(0, session.bytes, session.bytes, "native");
    }

    /** A name may start with the kind of its file system, as in MPICH. */
    private static Path path(String filename) {
        return Path.of(
                filename.startsWith("ufs:") || filename.startsWith("nfs:")
                        ? filename.substring("ufs:".length())
                        : filename);
    }

    private static Set<StandardOpenOption> options(int amode) {
        if (Integer.bitCount(amode & (MPI.MODE_RDONLY | MPI.MODE_WRONLY | MPI.MODE_RDWR)) != 1
                || (has(amode, MPI.MODE_RDONLY) && has(amode, MPI.MODE_CREATE | MPI.MODE_EXCL))
                || (has(amode, MPI.MODE_RDWR) && has(amode, MPI.MODE_SEQUENTIAL))) {
            throw new ErrorClassException(
                    MPI.ERR_AMODE,
                    "amode " + amode
                            + " must have one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR, and no flag that contradicts it");
        }
        Set<StandardOpenOption> options = EnumSet.allOf(StandardOpenOption.class);
        options.removeIf(option -> !switch (option) {
            case READ -> !has(amode, MPI.MODE_WRONLY);
            case WRITE -> !has(amode, MPI.MODE_RDONLY);
            case CREATE -> has(amode, MPI.MODE_CREATE);
            case CREATE_NEW -> has(amode, MPI.MODE_CREATE) && has(amode, MPI.MODE_EXCL);
            case APPEND -> has(amode, MPI.MODE_APPEND);
            case DELETE_ON_CLOSE -> has(amode, MPI.MODE_DELETE_ON_CLOSE);
            default -> false;
        });
        return options;
    }

    private static boolean has(int amode, int flags) {
        return (amode & flags) != 0;
    }

    private TeamFile file() {
        if (file == null) {
            throw new ErrorClassException(MPI.ERR_FILE, "the file is closed");
        }
        return file;
    }

    /** The core takes some negative offsets for its pointers. */
    private static long checked(long offset) {
        if (offset < 0) {
            throw new ErrorClassException(MPI.ERR_ARG, "offset " + offset + " is negative");
        }
        return offset;
    }

    private long sought(long from, long offset, int whence) {
        return switch (whence) {
            case MPI.SEEK_SET -> offset;
            case MPI.SEEK_CUR -> from + offset;
            case MPI.SEEK_END -> file().end() + offset;
            default ->
                throw new ErrorClassException(
                        MPI.ERR_ARG, "whence " + whence + " is not SEEK_SET, SEEK_CUR or SEEK_END");
        };
    }

    private Status access(String call, Errors.Body<Long> access) throws MPIException {
        return new Status(errors.call(call, access));
    }

    private Request start(String call, Errors.Body<Long> access) throws MPIException {
        return errors.call(call, () -> Request.finished(session, access.run()));
    }

    private void begin(String call, Errors.Body<Long> access) throws MPIException {
        if (begun != null) {
            throw errors.raise(
                    call, new ErrorClassException(MPI.ERR_REQUEST, "the last split collective has not been ended"));
        }
        begun = access(call, access);
    }

    private Status end(String call) throws MPIException {
        Status status = begun;
        if (status == null) {
            throw errors.raise(call, new ErrorClassException(MPI.ERR_REQUEST, "no split collective has begun"));
        }
        begun = null;
        return status;
    }

    /** Closes the file. It is collective. */
    public void close() throws MPIException {
        errors.run("close", () -> {
            TeamFile open = file();
            file = null;
            open.close();
        });
    }

    /** Deletes a file. */
    public static void delete(String filename) throws MPIException {
        Errors.THROWN.run("delete", () -> TeamFile.delete(path(filename)));
    }

    /** Deletes a file. */
    public static void delete(String filename, Info info) throws MPIException {
        delete(filename);
    }

    /** Cuts or extends the file to this many bytes. It is collective. */
    public void setSize(long size) throws MPIException {
        errors.run("setSize", () -> file().resize(size));
    }

    /** Reserves disk space for this many bytes, and extends the file if it is shorter. It is collective. */
    public void preallocate(long size) throws MPIException {
        errors.run("preallocate", () -> file().preallocate(size));
    }

    /** Returns the size in bytes. */
    public long getSize() throws MPIException {
        return errors.call("getSize", () -> file().size());
    }

    /** Returns the members. */
    public Group getGroup() throws MPIException {
        return errors.call("getGroup", () -> new Group(file().group()));
    }

    /** Returns the flags that it was opened with. */
    public int getAMode() throws MPIException {
        var _ = errors.call("getAMode", this::file);
        return amode;
    }

    /** Says which bytes this rank sees, and sets both pointers to 0. It is collective. {@code datarep} is {@code native}, {@code internal} or {@code external32}. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) throws MPIException {
        errors.run("setView", () -> {
            ByteOrder order = switch (datarep.toLowerCase(Locale.ROOT)) {
                case "native", "internal" -> ByteOrder.nativeOrder();
                case "external32" -> ByteOrder.BIG_ENDIAN;
                default ->
                    throw new ErrorClassException(
                            MPI.ERR_UNSUPPORTED_DATAREP,
                            "the representation '" + datarep + "' is not native, internal or external32");
            };
            long start = disp == MPI.DISPLACEMENT_CURRENT ? AT_SHARED_POINTER : checked(disp);
            file().setView(start, Datatype.layoutOf(etype), Datatype.layoutOf(filetype), order);
            view = new FileView(file().displacement(), etype, filetype, datarep);
        });
    }

    /** Does the same, and keeps the hints. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) throws MPIException {
        setView(disp, etype, filetype, datarep);
        setInfo(info);
    }

    /** Moves this rank's pointer. */
    public void seek(long offset, int whence) throws MPIException {
        errors.run("seek", () -> file().seek(sought(file().pointer(), offset, whence)));
    }

    /** Returns this rank's pointer. */
    public long getPosition() throws MPIException {
        return errors.call("getPosition", () -> file().pointer());
    }

    /** Returns the byte of the file at which an offset lies. */
    public long getByteOffset(long offset) throws MPIException {
        return errors.call("getByteOffset", () -> file().byteOffset(offset));
    }

    /** Moves the shared pointer. It is collective. */
    public void seekShared(long offset, int whence) throws MPIException {
        errors.run("seekShared", () -> file().seekShared(() -> sought(file().sharedPointer(), offset, whence)));
    }

    /** Returns the shared pointer. */
    public long getPositionShared() throws MPIException {
        return errors.call("getPositionShared", () -> file().sharedPointer());
    }

    /** Returns a type's extent in the file, in elements of its base type. */
    public int getTypeExtent(Datatype type) throws MPIException {
        return errors.call("getTypeExtent", () -> type.getExtent());
    }

    /** Says whether each access holds the file system's lock on the file. It is collective. */
    public void setAtomicity(boolean atomicity) throws MPIException {
        errors.run("setAtomicity", () -> file().setAtomic(atomicity));
    }

    /** Returns what {@link #setAtomicity} set. */
    public boolean getAtomicity() throws MPIException {
        return errors.call("getAtomicity", () -> file().isAtomic());
    }

    /** Writes all changes to the disk. It is collective. */
    public void sync() throws MPIException {
        errors.run("sync", () -> file().sync());
    }

    /** Returns the view. */
    public FileView getView() {
        return view;
    }

    /** Reads items at an offset. */
    public Status readAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("readAt", () -> file().read(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Does a {@link #readAt}, and returns a request for it. */
    public Request iReadAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iReadAt", () -> file().read(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Reads items at an offset, as a collective. */
    public Status readAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("readAtAll", () -> file().readAll(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Does a {@link #readAtAll}, and returns a request for it. */
    public Request iReadAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iReadAtAll", () -> file().read(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Does a {@link #readAtAll}, and keeps its status. */
    public void readAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("readAtAllBegin", () -> file().readAll(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Returns the status of {@link #readAtAllBegin}. */
    public Status readAtAllEnd(@Nullable Object buf) throws MPIException {
        return end("readAtAllEnd");
    }

    /** Reads items at this rank's pointer. */
    public Status read(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("read", () -> file().read(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #read}, and returns a request for it. */
    public Request iRead(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iRead", () -> file().read(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Reads items at this rank's pointer, as a collective. */
    public Status readAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("readAll", () -> file().readAll(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #readAll}, and returns a request for it. */
    public Request iReadAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iReadAll", () -> file().read(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #readAll}, and keeps its status. */
    public void readAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("readAllBegin", () -> file().readAll(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Returns the status of {@link #readAllBegin}. */
    public Status readAllEnd(@Nullable Object buf) throws MPIException {
        return end("readAllEnd");
    }

    /** Reads items at the shared pointer. */
    public Status readShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("readShared", () -> file().read(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #readShared}, and returns a request for it. */
    public Request iReadShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iReadShared", () -> file().read(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Reads items at the shared pointer, in the order of the ranks. It is collective. */
    public Status readOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("readOrdered", () -> file().readAll(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #readOrdered}, and keeps its status. */
    public void readOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("readOrderedBegin", () -> file().readAll(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Returns the status of {@link #readOrderedBegin}. */
    public Status readOrderedEnd(@Nullable Object buf) throws MPIException {
        return end("readOrderedEnd");
    }

    /** Writes items at an offset. */
    public Status writeAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("writeAt", () -> file().write(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Does a {@link #writeAt}, and returns a request for it. */
    public Request iWriteAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iWriteAt", () -> file().write(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Writes items at an offset, as a collective. */
    public Status writeAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("writeAtAll", () -> file().writeAll(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Does a {@link #writeAtAll}, and returns a request for it. */
    public Request iWriteAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iWriteAtAll", () -> file().write(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Does a {@link #writeAtAll}, and keeps its status. */
    public void writeAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("writeAtAllBegin", () -> file().writeAll(checked(offset), Buffers.span(buf, count, type)));
    }

    /** Returns the status of {@link #writeAtAllBegin}. */
    public Status writeAtAllEnd(@Nullable Object buf) throws MPIException {
        return end("writeAtAllEnd");
    }

    /** Writes items at this rank's pointer. */
    public Status write(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("write", () -> file().write(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #write}, and returns a request for it. */
    public Request iWrite(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iWrite", () -> file().write(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Writes items at this rank's pointer, as a collective. */
    public Status writeAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("writeAll", () -> file().writeAll(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #writeAll}, and returns a request for it. */
    public Request iWriteAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iWriteAll", () -> file().write(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #writeAll}, and keeps its status. */
    public void writeAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("writeAllBegin", () -> file().writeAll(AT_POINTER, Buffers.span(buf, count, type)));
    }

    /** Returns the status of {@link #writeAllBegin}. */
    public Status writeAllEnd(@Nullable Object buf) throws MPIException {
        return end("writeAllEnd");
    }

    /** Writes items at the shared pointer. */
    public Status writeShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("writeShared", () -> file().write(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #writeShared}, and returns a request for it. */
    public Request iWriteShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iWriteShared", () -> file().write(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Writes items at the shared pointer, in the order of the ranks. It is collective. */
    public Status writeOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return access("writeOrdered", () -> file().writeAll(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Does a {@link #writeOrdered}, and keeps its status. */
    public void writeOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        begin("writeOrderedBegin", () -> file().writeAll(AT_SHARED_POINTER, Buffers.span(buf, count, type)));
    }

    /** Returns the status of {@link #writeOrderedBegin}. */
    public Status writeOrderedEnd(@Nullable Object buf) throws MPIException {
        return end("writeOrderedEnd");
    }

    /** Keeps a copy of the hints. */
    public void setInfo(Info info) throws MPIException {
        hints = Info.copyOf(info);
    }

    /** Returns a copy of the hints. */
    public Info getInfo() throws MPIException {
        return Info.copyOf(hints);
    }

    /** Says what an error in a call of this object does. */
    public void setErrhandler(Errhandler errhandler) throws MPIException {
        errors.setHandler(errhandler);
    }

    /** Returns what {@link #setErrhandler} set. */
    public Errhandler getErrhandler() throws MPIException {
        return errors.handler();
    }

    /** Ends the job if an error would. */
    public void callErrhandler(int errorCode) throws MPIException {
        errors.callHandler(errorCode);
    }
}
