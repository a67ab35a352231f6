import java.io.IOException;

/** A side that is ready to take turns. It sizes each turn by the speed of the last. */
abstract class Contender implements AutoCloseable {
    private static final int MAX_GROWTH = 200;
    private static final int MAX_COUNT = 1 << 28;
    private static final double WARM_TURN_SECONDS = 0.01;

    record Turn(double nanos, long messages) {}

    final Side side;

    /** What the program says carried its last turn, or empty. */
    String route = "";

    private int size;
    private int count;
    private double nanos;

    Contender(Side side) {
        this.side = side;
    }

    static Contender start(Side side, Options options) throws IOException, InterruptedException {
        return side.kind() == Side.Kind.PERFTEST ? new Perftest(side, options) : new Resident(side, options);
    }

    abstract Turn take(int size, int count) throws IOException, InterruptedException;

    /** Finds the speed at a new size and, on a JVM, runs for {@code warmUpSeconds}. */
    void prepare(int newSize, double warmUpSeconds) throws IOException, InterruptedException {
        size = newSize;
        count = 1;
        nanos = take(size, count).nanos();
        long start = System.nanoTime();
        for (int turns = 0; turns < 3 || side.kind() == Side.Kind.JVM && System.nanoTime() - start < warmUpSeconds * 1e9; turns++) {
            nanosPerMessage(WARM_TURN_SECONDS);
        }
    }

    double nanosPerMessage(double seconds) throws IOException, InterruptedException {
        count = (int) Math.clamp(count * seconds * 1e9 / nanos, 1, Math.min(MAX_COUNT, (double) count * MAX_GROWTH));
        Turn turn = take(size, count);
        nanos = turn.nanos();
        return nanos / turn.messages();
    }

    @Override
    public void close() throws IOException, InterruptedException {}
}
