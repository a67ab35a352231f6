package mpi;

/** A rank's two neighbours in a shift. Any thread may use it. */
public final class ShiftParms {
    private final int source;
    private final int destination;

    ShiftParms(int source, int destination) {
        this.source = source;
        this.destination = destination;
    }

    /** Returns the rank to receive from. */
    public int getRankSource() {
        return source;
    }

    /** Returns the rank to send to. */
    public int getRankDest() {
        return destination;
    }
}
