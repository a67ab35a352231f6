import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.BtlException;

/**
 * Adds up a million numbers in ten steps, and loses a rank on the way. The survivors share its work and finish.
 *
 * <pre>jbtl run -n 4 --keep-going examples/Survivors.java</pre>
 */
public class Survivors {
    private static final int STEPS = 10;
    private static final int NUMBERS_PER_STEP = 100_000;

    public static void main(String[] args) {
        try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
            Team team = mpi.world().duplicate();
            long total = 0;
            int step = 0;
            while (step < STEPS) {
                if (step == 5 && mpi.world().rank() == 2) {
                    Runtime.getRuntime().halt(1);
                }
                long[] sum = {0};
                for (int i = team.rank(); i < NUMBERS_PER_STEP; i += team.size()) {
                    sum[0] += (long) step * NUMBERS_PER_STEP + i;
                }
                boolean succeeded = true;
                try {
                    team.allreduce(Span.of(sum), Span.of(sum), Op.SUM);
                } catch (BtlException e) {
                    // Others may still be waiting for this rank, and the revocation ends their waits.
                    team.revoke();
                    succeeded = false;
                }
                // A collective may succeed on some ranks and fail on others, so all decide together whether it counts.
                if (team.agree(succeeded ? 1 : 0) == 1) {
                    total += sum[0];
                    step++;
                } else {
                    Team survivors = team.shrink();
                    team.close();
                    team = survivors;
                }
            }
            if (team.rank() == 0) {
                System.out.println(
                        team.size() + " of " + mpi.world().size() + " ranks finished, and the sum is " + total);
            }
        }
    }
}
