package mpi;

/** Describes a grid. It is the caller's, for one thread at a time. */
public class CartParms {
    /** The length of each dimension. */
    public int[] dims;

    /** Whether each dimension wraps around. */
    public boolean[] periods;

    /** This rank's coordinates. */
    public int[] coords;

    CartParms(int[] dims, boolean[] periods, int[] coords) {
        this.dims = dims;
        this.periods = periods;
        this.coords = coords;
    }
}
