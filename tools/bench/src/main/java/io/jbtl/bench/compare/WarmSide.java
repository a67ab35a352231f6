package io.jbtl.bench.compare;

import java.io.IOException;

/** A side that is ready to take turns. It sizes each turn by the speed of the last. */
final class WarmSide implements AutoCloseable {
    private static final int MAX_GROWTH = 200;
    private static final int MAX_COUNT = 1 << 28;
    private static final int SIZING_TURNS = 3;
    private static final double WARM_TURN_SECONDS = 0.01;

    final Side side;

    /** What the program says carried its last turn. */
    String route = "";

    private final TurnClient ranks;
    private int size;
    private int count;
    private double nanos;
    private long messages;

    WarmSide(Side side, CompareOptions options) throws IOException, InterruptedException {
        this.side = side;
        ranks = new TurnClient(side, options);
    }

    /** Finds the speed at a new size and, on a JVM, runs for {@code warmUpSeconds} for each rank on a core. */
    void prepare(int newSize, double warmUpSeconds) throws IOException, InterruptedException {
        size = newSize;
        // ucx_perftest reports an infinite rate for a run below its clock's resolution.
        count = side.kind() == Side.Kind.PERFTEST ? 1000 : 1;
        takeTurn();
        long end = System.nanoTime()
                + (side.kind() == Side.Kind.JVM ? (long) (warmUpSeconds * 1e9 * side.ranks() / 2) : 0);
        for (int turns = 0; turns < SIZING_TURNS || System.nanoTime() - end < 0; turns++) {
            nanosPerMessage(WARM_TURN_SECONDS);
        }
    }

    double nanosPerMessage(double seconds) throws IOException, InterruptedException {
        count = (int) Math.clamp(count * seconds * 1e9 / nanos, 1, Math.min(MAX_COUNT, (double) count * MAX_GROWTH));
        takeTurn();
        return nanos / messages;
    }

    private void takeTurn() throws IOException, InterruptedException {
        if (side.kind() == Side.Kind.PERFTEST) {
            // The last field is the overall rate. It has more digits than the latency, and counts a ping-pong as two.
            String[] fields = ranks.ask("turn -s " + size + " -n " + count + " -w " + (count / 8 + 1))
                    .split(",", 0);
            messages = (long) count * (side.path().endsWith("_lat") ? 2 : 1);
            nanos = messages * 1e9 / Double.parseDouble(fields[fields.length - 1]);
        } else {
            String[] words = ranks.ask(size + " " + count).split(" ", 4);
            nanos = Long.parseLong(words[1]);
            messages = Long.parseLong(words[2]);
            route = words[3];
        }
    }

    @Override
    public void close() throws IOException, InterruptedException {
        ranks.close();
    }
}
