import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Solves Poisson's equation on a square by conjugate gradients: {@code jbtl run -n 4 examples/Poisson.java [N]}. Each
 * rank holds a band of the grid's rows, and trades its edge rows with its neighbours in every iteration.
 */
public final class Poisson {
    private static final int HALO = 1;
    private static final double TOLERANCE = 1e-12;

    private final Team team;
    private final int n;
    private final int rows;
    private int iterations;

    private Poisson(Team team, int n) {
        this.team = team;
        this.n = n;
        this.rows = firstRow(team.rank() + 1) - firstRow(team.rank());
    }

    public static void main(String[] args) {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 200;
        try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
            Team world = mpi.world();
            if (n < world.size()) {
                throw new IllegalArgumentException("the grid needs a row for each of the " + world.size() + " ranks");
            }
            Poisson parallel = new Poisson(world, n);
            double[] solution = parallel.gather(parallel.solve());
            if (world.rank() == 0) {
                System.out.printf(
                        "%d ranks solved a %d x %d grid in %d iterations%n", world.size(), n, n, parallel.iterations);
                try (Team alone = world.create(0)) {
                    Poisson serial = new Poisson(alone, n);
                    compare(solution, serial.gather(serial.solve()));
                }
            }
        }
    }

    private static void compare(double[] parallel, double[] serial) {
        double difference = 0;
        double peak = 0;
        for (int i = 0; i < serial.length; i++) {
            difference = Math.max(difference, Math.abs(parallel[i] - serial[i]));
            peak = Math.max(peak, Math.abs(serial[i]));
        }
        if (!(difference < 1e-8 * peak)) {
            throw new IllegalStateException("the result differs from the serial solution by " + difference);
        }
        System.out.printf("it agrees with the serial solution, whose peak is %.6f, to %.1e%n", peak, difference);
    }

    private int firstRow(int rank) {
        return (int) ((long) n * rank / team.size());
    }

    /** A vector is this rank's rows between two halo rows, which stay 0 at the edge of the square. */
    private double[] vector() {
        return new double[(rows + 2) * n];
    }

    private double[] solve() {
        double[] x = vector();
        double[] residual = vector();
        double[] product = vector();
        double h = 1.0 / (n + 1);
        for (int i = 0; i < rows * n; i++) {
            double across = (i % n + 1) * h;
            double down = (firstRow(team.rank()) + i / n + 1) * h;
            residual[n + i] = h * h * 100 * Math.exp(-20 * (Math.pow(across - 0.3, 2) + Math.pow(down - 0.6, 2)));
        }
        double[] direction = residual.clone();
        double norm = dot(residual, residual);
        double goal = norm * TOLERANCE * TOLERANCE;
        for (; norm > goal; iterations++) {
            if (iterations > 20 * n) {
                throw new IllegalStateException("no convergence in " + iterations + " iterations");
            }
            multiply(direction, product);
            double step = norm / dot(direction, product);
            for (int i = n; i < (rows + 1) * n; i++) {
                x[i] += step * direction[i];
                residual[i] -= step * product[i];
            }
            double previous = norm;
            norm = dot(residual, residual);
            for (int i = n; i < (rows + 1) * n; i++) {
                direction[i] = residual[i] + norm / previous * direction[i];
            }
        }
        return x;
    }

    /** Applies the five-point stencil. The inner rows are computed while the halos travel. */
    private void multiply(double[] in, double[] out) {
        List<Request> halos = new ArrayList<>();
        if (team.rank() > 0) {
            halos.add(team.irecv(row(in, 0), team.rank() - 1, HALO));
            halos.add(team.isend(row(in, 1), team.rank() - 1, HALO));
        }
        if (team.rank() < team.size() - 1) {
            halos.add(team.irecv(row(in, rows + 1), team.rank() + 1, HALO));
            halos.add(team.isend(row(in, rows), team.rank() + 1, HALO));
        }
        for (int row = 2; row < rows; row++) {
            stencil(in, out, row);
        }
        halos.forEach(Request::await);
        stencil(in, out, 1);
        stencil(in, out, rows);
    }

    private Span row(double[] vector, int row) {
        return Span.of(vector, (long) row * n, n);
    }

    private void stencil(double[] in, double[] out, int row) {
        for (int column = 0, i = row * n; column < n; column++, i++) {
            double left = column > 0 ? in[i - 1] : 0;
            double right = column < n - 1 ? in[i + 1] : 0;
            out[i] = 4 * in[i] - left - right - in[i - n] - in[i + n];
        }
    }

    /** Every rank gets the same bits, so all leave the loop in the same iteration. */
    private double dot(double[] a, double[] b) {
        double[] sum = {0};
        for (int i = n; i < (rows + 1) * n; i++) {
            sum[0] += a[i] * b[i];
        }
        team.allreduce(Span.of(sum), Span.of(sum), Op.SUM);
        return sum[0];
    }

    /** Returns the whole grid on rank 0. */
    private double[] gather(double[] band) {
        long[] starts = LongStream.range(0, team.size())
                .map(rank -> (long) firstRow((int) rank) * n)
                .toArray();
        long[] counts = LongStream.range(0, team.size())
                .map(rank -> (long) firstRow((int) rank + 1) * n - starts[(int) rank])
                .toArray();
        double[] grid = new double[team.rank() == 0 ? n * n : 0];
        team.gatherv(Span.of(band, n, (long) rows * n), Span.of(grid), counts, starts, 0);
        return grid;
    }
}
