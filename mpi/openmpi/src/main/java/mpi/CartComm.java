package mpi;

import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.Team;
import java.util.Objects;

/** A communicator whose ranks lie on a grid. It has the rules of {@link Comm}. */
public final class CartComm extends Intracomm {
    CartComm(RankSession session) {
        super(session, "");
    }

    @Override
    Comm blank() {
        return new CartComm(session);
    }

    private CartesianTopology grid() {
        return (CartesianTopology) Objects.requireNonNull(team().topology());
    }

    @Override
    public CartComm clone() {
        return (CartComm) super.clone();
    }

    @Override
    public CartComm dup() throws MPIException {
        return (CartComm) super.dup();
    }

    @Override
    public CartComm iDup() throws MPIException {
        return (CartComm) super.iDup();
    }

    @Override
    public CartComm dupWithInfo(Info info) throws MPIException {
        return (CartComm) super.dupWithInfo(info);
    }

    /** Returns the grid, and this rank's coordinates. */
    public CartParms getTopo() throws MPIException {
        return errors.call(
                "getTopo", () -> new CartParms(grid().dimensions(), grid().periodic(), grid().coordinates(getRank())));
    }

    /** Returns the rank at these coordinates. */
    public int getRank(int[] coords) throws MPIException {
        return errors.call("getRank", () -> grid().rank(coords));
    }

    /** Returns a rank's coordinates. */
    public int[] getCoords(int rank) throws MPIException {
        return errors.call("getCoords", () -> grid().coordinates(rank));
    }

    /** Returns the ranks {@code disp} before and after this one, or {@link MPI#PROC_NULL} beyond an edge. */
    public ShiftParms shift(int direction, int disp) throws MPIException {
        return errors.call(
                "shift",
                () -> new ShiftParms(
                        grid().shift(getRank(), direction, -(long) disp), grid().shift(getRank(), direction, disp)));
    }

    /** Splits the grid into grids of the dimensions that remain. It is collective. */
    public CartComm sub(boolean[] remainDims) throws MPIException {
        return errors.call("sub", () -> {
            try (Team part = Objects.requireNonNull(team().split(grid().subgridOf(getRank(), remainDims), getRank()))) {
                return derive(new CartComm(session), part.withTopology(grid().sub(remainDims)));
            }
        });
    }

    /** Returns the rank that this one would have on such a grid, or {@link MPI#UNDEFINED}. */
    public int map(int[] dims, boolean[] periods) throws MPIException {
        return errors.call(
                "map", () -> getRank() < new CartesianTopology(dims, periods).size() ? getRank() : MPI.UNDEFINED);
    }

    /** Fills in the zeros of {@code dims}, as evenly as can be, for a grid of {@code nnodes}. */
    public static void createDims(int nnodes, int[] dims) throws MPIException {
        try {
            System.arraycopy(CartesianTopology.balance(nnodes, dims), 0, dims, 0, dims.length);
        } catch (RuntimeException e) {
            throw Errors.OF_WORLD.raise(
                    "createDims", new ErrorClassException(MPI.ERR_DIMS, String.valueOf(e.getMessage())));
        }
    }
}
