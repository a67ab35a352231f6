package mpi;

/** Describes a message, or an access to a file. It is the caller's, for one thread at a time. */
public final class Status {
    int index;

    private final int source;
    private final int tag;
    private long bytes;
    private boolean cancelled;

    /** Describes no message, but this many bytes. */
    Status(long bytes) {
        source = MPI.ANY_SOURCE;
        tag = MPI.ANY_TAG;
        this.bytes = bytes;
    }

    Status(io.jbtl.mpi.Status message) {
        source = message.source();
        tag = message.tag();
        bytes = message.bytes();
    }

    static int orUndefined(long count) {
        return count < 0 || count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
    }

    /** Finds the bytes of that many primitive elements. */
    private void holdElements(io.jbtl.mpi.Datatype type, long elements) {
        long perItem = Math.max(1, type.elements(type.size()));
        long part = 0;
        while (type.size() != 0 && type.elements(part) != Buffers.checkCount(elements) % perItem) {
            part++;
        }
        bytes = elements / perItem * type.size() + part;
    }

    /** Returns the number of items, or {@link MPI#UNDEFINED} if it is not whole. */
    public int getCount(Datatype datatype) throws MPIException {
        try {
            long size = Datatype.layoutOf(datatype).size();
            return size == 0 ? 0 : orUndefined(bytes % size == 0 ? bytes / size : -1);
        } catch (RuntimeException e) {
            throw Errors.OF_WORLD.raise("getCount", e);
        }
    }

    /** Returns the number of primitive elements, or {@link MPI#UNDEFINED}. */
    public int getElements(Datatype datatype) throws MPIException {
        return Errors.OF_WORLD.call(
                "getElements", () -> orUndefined(Datatype.layoutOf(datatype).elements(bytes)));
    }

    /** Does {@link #getElements} for any size. */
    public Count getElementsX(Datatype datatype) throws MPIException {
        return Errors.OF_WORLD.call("getElementsX", () -> {
            long elements = Datatype.layoutOf(datatype).elements(bytes);
            return new Count(elements < 0 ? MPI.UNDEFINED : elements);
        });
    }

    /** Sets what {@link #getElements} returns. */
    public void setElements(Datatype datatype, int count) throws MPIException {
        Errors.OF_WORLD.run("setElements", () -> holdElements(Datatype.layoutOf(datatype), count));
    }

    /** Sets what {@link #getElementsX} returns. */
    public void setElementsX(Datatype datatype, Count count) throws MPIException {
        Errors.OF_WORLD.run("setElementsX", () -> holdElements(Datatype.layoutOf(datatype), count.getCount()));
    }

    /** Returns whether the operation was cancelled. */
    public boolean isCancelled() throws MPIException {
        return cancelled;
    }

    /** Sets what {@link #isCancelled} returns. */
    public void setCancelled(boolean flag) throws MPIException {
        cancelled = flag;
    }

    /** Returns the sender's rank. */
    public int getSource() {
        return source;
    }

    /** Returns the message's tag. */
    public int getTag() {
        return tag;
    }

    /** Returns {@link MPI#SUCCESS}, since an operation that fails gives no status. */
    public int getError() {
        return MPI.SUCCESS;
    }

    /** Returns the request's index in the array that was waited for. */
    public int getIndex() {
        return index;
    }
}
