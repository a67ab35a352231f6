package io.jbtl.mpi;

import io.jbtl.spi.Btl;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.Ranks;
import io.jbtl.tck.memory.MemoryComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Jobs on the in-memory provider. */
final class Jobs {
    private Jobs() {}

    interface Program {
        void run(Mpi mpi) throws Exception;
    }

    static LocalJob plain(int size) {
        return LocalJob.of(size).component(new MemoryComponent());
    }

    /** The least limits, with refusals and delays. */
    static LocalJob harsh(int size, int seed) {
        return plain(size)
                .set("btl_memory_eager_limit", 32)
                .set("btl_memory_max_send_size", 200)
                .set("btl_memory_queue_depth", 4)
                .set("btl_memory_retry_percent", 20)
                .set("btl_memory_delay_percent", 20)
                .set("btl_memory_seed", seed)
                .set("mpi_eager_credit", 400);
    }

    static void run(LocalJob job, Program program) {
        run(job, Threading.SINGLE, program);
    }

    static void run(LocalJob job, Threading threading, Program program) {
        job.run(btl -> {
            try (Mpi mpi = Mpi.open(btl, threading)) {
                program.run(mpi);
            }
        });
    }

    static byte[] pattern(int length, int seed) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    /** All ranks of a job, which the test's thread steps in turn. */
    static final class Stepped implements AutoCloseable {
        private final Ranks ranks;
        private final List<Mpi> cores = new ArrayList<>();

        Stepped(LocalJob job, int size) {
            ranks = job.set("mpi_close_timeout", "1ms").open();
            for (int rank = 0; rank < size; rank++) {
                cores.add(Mpi.open(ranks.get(rank), Threading.SINGLE));
            }
        }

        Mpi mpi(int rank) {
            return cores.get(rank);
        }

        Btl btl(int rank) {
            return ranks.get(rank);
        }

        Team world(int rank) {
            return mpi(rank).world();
        }

        long counter(int rank, String name) {
            return mpi(rank).counters().get(name);
        }

        long messagesSent(int rank) {
            return btl(rank).counters().get("memory").get("messages_sent");
        }

        /** Starts something on every rank, and steps until all of it is done. */
        <T extends Request> List<T> onAll(IntFunction<T> start) {
            List<T> requests = IntStream.range(0, cores.size()).mapToObj(start).toList();
            finish(requests);
            return requests;
        }

        /** Stops stepping a rank, as if its process were gone. */
        void forget(int rank) {
            cores.set(rank, null);
        }

        boolean step() {
            boolean worked = false;
            for (Mpi mpi : cores) {
                worked |= mpi != null && mpi.progress();
            }
            return worked;
        }

        /** Steps until nothing has happened for longer than an injected delay lasts. */
        void settle() {
            for (int calm = 0; calm < 100; ) {
                calm = step() ? 0 : calm + 1;
            }
        }

        void finish(Request... requests) {
            finish(Arrays.asList(requests));
        }

        void finish(List<? extends Request> requests) {
            long start = System.nanoTime();
            for (Request request : requests) {
                while (!request.isDone()) {
                    if (!step() && System.nanoTime() - start > TimeUnit.SECONDS.toNanos(60)) {
                        throw new AssertionError("request " + requests.indexOf(request) + " is stuck");
                    }
                }
            }
        }

        @Override
        public void close() {
            settle();
            ranks.close();
        }
    }
}
