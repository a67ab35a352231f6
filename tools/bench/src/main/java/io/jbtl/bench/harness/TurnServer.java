package io.jbtl.bench.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;

/**
 * Lets {@code scripts/compare} alternate between warm programs. Each rank blocks on the named pipe that has its number,
 * and so uses no core. For a line {@code SIZE COUNT} it runs that many operations, after an eighth as many that refill
 * the caches, and rank 0 prints {@code turn NANOSECONDS MESSAGES ROUTE}.
 */
final class TurnServer {
    private TurnServer() {}

    static void serve(Path folder, BenchSession session, IntFunction<Trial> trials) throws IOException {
        try (BufferedReader orders = Files.newBufferedReader(folder.resolve(String.valueOf(session.rank())))) {
            String order = orders.readLine();
            while (order != null) {
                int size = word(order, 0);
                try (Trial trial = trials.apply(size)) {
                    Stopwatch stopwatch = new Stopwatch(session, trial);
                    for (; order != null && word(order, 0) == size; order = orders.readLine()) {
                        take(session, trial, stopwatch, word(order, 1));
                    }
                }
            }
        }
    }

    private static void take(BenchSession session, Trial trial, Stopwatch stopwatch, int count) {
        var _ = stopwatch.slice(count / 8 + 1);
        long nanos = stopwatch.slice(count);
        if (session.rank() == 0) {
            long messages = (long) count * trial.messagesPerOperation();
            System.out.println("turn " + nanos + " " + messages + " " + trial.route());
        }
    }

    private static int word(String order, int index) {
        return Integer.parseInt(order.split(" ", -1)[index]);
    }
}
