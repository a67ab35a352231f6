package io.jbtl.mpi.request;

import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;

/** The one kind of {@link Status}. */
public final class MutableStatus implements Status {
    private int source = Team.ANY_SOURCE;
    private int tag = Team.ANY_TAG;
    private long bytes;
    private long firstWord;

    public static void fill(Status status, int source, int tag, long bytes, long firstWord) {
        MutableStatus found = (MutableStatus) status;
        found.source = source;
        found.tag = tag;
        found.bytes = bytes;
        found.firstWord = firstWord;
    }

    @Override
    public int source() {
        return source;
    }

    @Override
    public int tag() {
        return tag;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public long firstWord() {
        return firstWord;
    }

    @Override
    public String toString() {
        return bytes + " bytes from rank " + source + " with tag " + tag;
    }
}
