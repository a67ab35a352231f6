package io.jbtl.bench.tune;

import io.jbtl.bench.harness.Figures;
import java.util.List;
import java.util.stream.Stream;

/**
 * Parameters that are tuned together, and the tests by which they are judged.
 *
 * @param peer the rank that rank 0 measures with, or {@link #ALL_RANKS}
 * @param names of the parameters, in the order of trying. A ring's size limits the send size, and that the eager limit. Those that a job lacks are passed over
 */
record Subject(String title, int peer, List<String> names, List<Test> tests) {
    static final int ALL_RANKS = -1;

    /** One of the MPI core's benchmarks, at one size. */
    record Test(String name, int size) {
        @Override
        public String toString() {
            return size == 0 ? name : name + " " + Figures.bytes(size);
        }
    }

    private static Stream<Test> at(String name, Integer... sizes) {
        return Stream.of(sizes).map(size -> new Test(name, size));
    }

    /** {@code withHabits} adds the rings' habits, which all domains share. */
    static Subject ofDomain(String domain, int peer, boolean withHabits) {
        String prefix = domain.equals("jvm") || domain.startsWith("nio_")
                ? "btl_" + domain
                : "btl_uct_" + domain.replaceAll("[.-]", "_");
        return new Subject(
                domain,
                peer,
                Stream.concat(
                                Stream.of(
                                                "rings",
                                                "ring_size",
                                                "max_send_size",
                                                "eager_limit",
                                                "rndv_eager_limit",
                                                "coalesce")
                                        .map(name -> prefix + "_" + name),
                                Stream.of("anticipate", "prepare", "rest", "sweep")
                                        .filter(_ -> withHabits)
                                        .map(name -> "btl_base_ring_" + name))
                        .toList(),
                Stream.concat(
                                at("latency", 8, 1 << 10, 8 << 10, 64 << 10, 1 << 20),
                                at("bandwidth", 8, 1 << 10, 16 << 10))
                        .toList());
    }

    static Subject ofCollectives(int ranks) {
        // An all-to-all has a part for each rank.
        int largePart = Math.max(1 << 10, (256 << 10) / ranks);
        return new Subject(
                "collectives on " + ranks + " ranks",
                ALL_RANKS,
                Stream.of(
                                "sm_max_ranks",
                                "sm",
                                "sm_slot_size",
                                "sm_split_size",
                                "in_place_size",
                                "halving_size",
                                "ring_part",
                                "tree_part",
                                "direct_ranks",
                                "bruck_part")
                        .map(name -> "mpi_coll_" + name)
                        .toList(),
                Stream.of(
                                at("barrier", 0),
                                at("allreduce", 8, 8 << 10, 32 << 10, 128 << 10, 1 << 20),
                                at("bcast", 8, 8 << 10, 128 << 10, 1 << 20),
                                at("allgather", 1 << 10, 4 << 10),
                                at("alltoall", 64, 512, largePart))
                        .flatMap(tests -> tests)
                        .toList());
    }
}
