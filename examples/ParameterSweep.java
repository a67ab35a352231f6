import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.MpiExecutor;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;

/** Finds where the logistic map is chaotic, on a pool of ranks. Start it with a launcher, or give it a number of ranks to run as threads. */
public class ParameterSweep {
    public static void main(String[] args) {
        if (args.length > 0) {
            var _ = Mpi.run(Integer.parseInt(args[0]), ParameterSweep::sweep);
        } else {
            try (Mpi mpi = Mpi.open(Threading.MULTIPLE)) {
                var _ = sweep(mpi.world());
            }
        }
    }

    static int sweep(Team team) {
        Map<Double, Future<Double>> exponents = new LinkedHashMap<>();
        // Rank 0 gets the pool. The others run its tasks until it is closed, which waits for those.
        try (MpiExecutor pool = MpiExecutor.open(team)) {
            for (int step = 30; pool != null && step < 40; step++) {
                double rate = step / 10.0;
                exponents.put(rate, pool.submit(() -> lyapunov(rate)));
            }
        }
        exponents.forEach((rate, exponent) ->
                System.out.println(rate + (exponent.resultNow() > 0.01 ? " is chaotic" : " is regular")));
        return exponents.size();
    }

    /** Returns how fast two neighbouring orbits part. */
    static double lyapunov(double rate) {
        int steps = 1_000_000;
        double sum = 0;
        double x = 0.3;
        for (int i = 0; i < steps; i++) {
            x = rate * x * (1 - x);
            sum += Math.log(Math.abs(rate * (1 - 2 * x)));
        }
        return sum / steps;
    }
}
