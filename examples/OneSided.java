import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;

/**
 * All ranks fill a table of squares in rank 0's memory: {@code jbtl run -n 4 examples/OneSided.java}. Each draws the
 * number of a row with an atomic, and puts the row with a signal. Rank 0 handles no message.
 */
public final class OneSided {
    private static final int KEY = 1;
    private static final int ROWS = 200;
    private static final int COLUMNS = 1000;

    // The region: the next row to draw, a count of finished rows and ranks, and the table.
    private static final long NEXT = 0;
    private static final long FINISHED = 8;
    private static final long TABLE = 16;

    public static void main(String[] args) {
        try (Btl btl = Btl.open()) {
            Context context = btl.context(0);
            AtomicReference<byte[]> key = new AtomicReference<>();
            context.onReceive(KEY, fragment -> key.set(fragment.toByteArray()));

            try (Region region = btl.rank() == 0 ? context.allocate(TABLE + 8L * ROWS * COLUMNS) : null) {
                for (int rank = 0; region != null && rank < btl.size(); rank++) {
                    context.endpoint(rank).send(KEY, /* header= */ 0, region.key(), 0, Region.KEY_BYTES);
                }
                while (key.get() == null) {
                    context.progressOrIdle();
                }
                fillRows(context, context.endpoint(0), key.get());
                if (region != null) {
                    check(context, region.segment(), btl.size());
                }
            }
        }
    }

    private static void fillRows(Context context, Endpoint owner, byte[] key) {
        try (RemoteRegion table = owner.unpack(key)) {
            Fetch row = new Fetch();
            while (true) {
                while (table.tryAtomicLong(AtomicOp.ADD, NEXT, 1, row).shouldRetry()) {
                    context.progressOrIdle();
                }
                while (!row.isDone()) {
                    context.progressOrIdle();
                }
                if (row.value() >= ROWS) {
                    break;
                }
                putRow(context, table, row.value() * COLUMNS);
            }
            while (table.tryAtomicLong(AtomicOp.ADD, FINISHED, 1).shouldRetry()) {
                context.progressOrIdle();
            }
        } // Closing does not wait, and what was accepted still takes effect.
    }

    private static void putRow(Context context, RemoteRegion table, long first) {
        long[] squares = new long[COLUMNS];
        Arrays.setAll(squares, column -> (first + column) * (first + column));
        MemorySegment data = MemorySegment.ofArray(squares);
        // The array is the layer's until the completion fires.
        while (table.tryPutWithSignal(TABLE + 8 * first, data, 0, data.byteSize(), table, FINISHED, 1, error -> {
                    if (error != null) {
                        throw error;
                    }
                })
                .shouldRetry()) {
            context.progressOrIdle();
        }
    }

    private static void check(Context context, MemorySegment memory, int ranks) {
        // Whoever reads the signal with acquire sees the data. Progress serves the peers that cannot map the region.
        while ((long) JAVA_LONG.varHandle().getAcquire(memory, FINISHED) < ROWS + ranks) {
            context.progressOrIdle();
        }
        for (long i = 0; i < ROWS * COLUMNS; i++) {
            if (memory.get(JAVA_LONG, TABLE + 8 * i) != i * i) {
                throw new IllegalStateException("entry " + i + " is wrong");
            }
        }
        System.out.println(ranks + " ranks put " + ROWS * COLUMNS + " squares, and all are right");
    }
}
