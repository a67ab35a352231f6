package mpi;

/** A grid, and a rank's place in it. Any thread may use it. */
public final class CartParms {
    private final int[] dims;
    private final boolean[] periods;
    private final int[] coords;

    CartParms(int[] dims, boolean[] periods, int[] coords) {
        this.dims = dims;
        this.periods = periods;
        this.coords = coords;
    }

    /** Returns the number of dimensions. */
    public int getDimCount() {
        return dims.length;
    }

    /** Returns a dimension's length. */
    public int getDim(int i) {
        return dims[i];
    }

    /** Returns whether a dimension wraps around. */
    public boolean getPeriod(int i) {
        return periods[i];
    }

    /** Returns the rank's coordinate in a dimension. */
    public int getCoord(int i) {
        return coords[i];
    }
}
