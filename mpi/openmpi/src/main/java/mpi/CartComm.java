package mpi;

import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.Team;
import java.util.Objects;

/** A communicator whose ranks lie on a grid. It has the rules of {@link Comm}. */
public final class CartComm extends Intracomm {
    CartComm() {
        super("");
    }

    @Override
    Comm blank() {
        return new CartComm();
    }

    private CartesianTopology grid() {
        return (CartesianTopology) Objects.requireNonNull(team().topology());
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public CartComm clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    @Override
    public CartComm dup() throws MPIException {
        try {
            return (CartComm) duplicate(true);
        } catch (RuntimeException e) {
            throw raise("dup", e);
        }
    }

    @Override
    public CartComm iDup() throws MPIException {
        try {
            return (CartComm) duplicate(false);
        } catch (RuntimeException e) {
            throw raise("iDup", e);
        }
    }

    @Override
    public CartComm dupWithInfo(Info info) throws MPIException {
        try {
            CartComm copy = dup();
            copy.setInfo(info);
            return copy;
        } catch (RuntimeException e) {
            throw raise("dupWithInfo", e);
        }
    }

    /** Returns the grid, and this rank's coordinates. */
    public CartParms getTopo() throws MPIException {
        try {
            return new CartParms(grid().dimensions(), grid().periodic(), grid().coordinates(getRank()));
        } catch (RuntimeException e) {
            throw raise("getTopo", e);
        }
    }

    /** Returns the rank at these coordinates. */
    public int getRank(int[] coords) throws MPIException {
        try {
            return grid().rank(coords);
        } catch (RuntimeException e) {
            throw raise("getRank", e);
        }
    }

    /** Returns a rank's coordinates. */
    public int[] getCoords(int rank) throws MPIException {
        try {
            return grid().coordinates(rank);
        } catch (RuntimeException e) {
            throw raise("getCoords", e);
        }
    }

    /** Returns the ranks {@code disp} before and after this one, or {@link MPI#PROC_NULL} beyond an edge. */
    public ShiftParms shift(int direction, int disp) throws MPIException {
        try {
            return new ShiftParms(
                    grid().shift(getRank(), direction, -(long) disp), grid().shift(getRank(), direction, disp));
        } catch (RuntimeException e) {
            throw raise("shift", e);
        }
    }

    /** Splits the grid into grids of the dimensions that remain. It is collective. */
    public CartComm sub(boolean[] remainDims) throws MPIException {
        try {
            try (Team part = Objects.requireNonNull(team().split(grid().subgridOf(getRank(), remainDims), getRank()))) {
                return derive(new CartComm(), part.withTopology(grid().sub(remainDims)));
            }
        } catch (RuntimeException e) {
            throw raise("sub", e);
        }
    }

    /** Returns the rank that this one would have on such a grid, or {@link MPI#UNDEFINED}. */
    public int map(int[] dims, boolean[] periods) throws MPIException {
        try {
            return getRank() < new CartesianTopology(dims, periods).size() ? getRank() : MPI.UNDEFINED;
        } catch (RuntimeException e) {
            throw raise("map", e);
        }
    }

    /** Fills in the zeros of {@code dims}, as evenly as can be, for a grid of {@code nnodes}. */
    public static void createDims(int nnodes, int[] dims) throws MPIException {
        try {
            System.arraycopy(CartesianTopology.balance(nnodes, dims), 0, dims, 0, dims.length);
        } catch (RuntimeException e) {
            throw MPI.raise("createDims", new ClassedFault(MPI.ERR_DIMS, String.valueOf(e.getMessage())));
        }
    }
}
