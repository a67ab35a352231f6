/*
 * The work of "jbtl bench --level mpijava", in C.
 *
 * mpi_bench TEST FOLDER takes turns, as io.jbtl.bench.harness.TurnServer describes
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DATA = 1, ACKNOWLEDGEMENT = 2, WINDOW = 64 };

static int rank, ranks, size;
static unsigned char *outgoing, *incoming;
static MPI_Datatype every_second;

static _Noreturn void fail(const char *why) {
    fprintf(stderr, "mpi_bench: rank %d: %s\n", rank, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static long long nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long max_of_all(long long value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

static void ping_pong(int count) {
    for (int i = 0; i < count; i++) {
        if (rank == 0) MPI_Send(outgoing, size, MPI_BYTE, 1, DATA, MPI_COMM_WORLD);
        MPI_Recv(incoming, size, MPI_BYTE, 1 - rank, DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(outgoing, size, MPI_BYTE, 0, DATA, MPI_COMM_WORLD);
    }
}

static void windows(int count) {
    MPI_Request requests[WINDOW];
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < WINDOW; j++) {
            if (rank == 0) MPI_Isend(outgoing, size, MPI_BYTE, 1, DATA, MPI_COMM_WORLD, &requests[j]);
            else MPI_Irecv(incoming, size, MPI_BYTE, 0, DATA, MPI_COMM_WORLD, &requests[j]);
        }
        MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
        if (rank == 0) MPI_Recv(NULL, 0, MPI_BYTE, 1, ACKNOWLEDGEMENT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else MPI_Send(NULL, 0, MPI_BYTE, 0, ACKNOWLEDGEMENT, MPI_COMM_WORLD);
    }
}

static void two_paths(int count) {
    for (int i = 0; i < count; i++) {
        for (int peer = 1; rank == 0 && peer < ranks; peer++) {
            MPI_Send(outgoing, size, MPI_BYTE, peer, DATA, MPI_COMM_WORLD);
            MPI_Recv(incoming, size, MPI_BYTE, peer, DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        if (rank != 0) MPI_Recv(incoming, size, MPI_BYTE, 0, DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank != 0) MPI_Send(outgoing, size, MPI_BYTE, 0, DATA, MPI_COMM_WORLD);
    }
}

static void one_way(int count) {
    for (long i = rank == 0 ? (long)count * (ranks - 1) : 0; i > 0; i--) {
        MPI_Recv(incoming, size, MPI_BYTE, ranks == 2 ? 1 : MPI_ANY_SOURCE, DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (int i = rank == 0 ? 0 : count; i > 0; i--) MPI_Send(outgoing, size, MPI_BYTE, 0, DATA, MPI_COMM_WORLD);
}

static void strided(int count) {
    for (int i = 0; i < count; i++) {
        if (rank == 0) MPI_Send(outgoing, 1, every_second, 1, DATA, MPI_COMM_WORLD);
        MPI_Recv(incoming, 1, every_second, 1 - rank, DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(outgoing, 1, every_second, 0, DATA, MPI_COMM_WORLD);
    }
}

static void bcast(int count) {
    for (int i = 0; i < count; i++) {
        for (int root = 0; root < ranks; root++) MPI_Bcast(root == rank ? outgoing : incoming, size, MPI_BYTE, root, MPI_COMM_WORLD);
    }
}

static void barrier(int count) {
    for (int i = 0; i < count; i++) MPI_Barrier(MPI_COMM_WORLD);
}

static void allreduce(int count) {
    for (int i = 0; i < count; i++) MPI_Allreduce(outgoing, incoming, size / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void alltoall(int count) {
    for (int i = 0; i < count; i++) MPI_Alltoall(outgoing, size, MPI_BYTE, incoming, size, MPI_BYTE, MPI_COMM_WORLD);
}

static const struct test {
    const char *name;
    void (*run)(int count);
    int messages, more_for_each_peer; /* in one operation */
} TESTS[] = {
    {"latency", ping_pong, 2, 0}, {"rate", windows, WINDOW, 0},   {"bandwidth", windows, WINDOW, 0},
    {"pipeline", one_way, 0, 1},  {"incast", one_way, 0, 1},      {"two-paths", two_paths, 0, 2},
    {"strided", strided, 2, 0},   {"barrier", barrier, 1, 0},     {"bcast", bcast, 1, 1},
    {"allreduce", allreduce, 1, 0}, {"alltoall", alltoall, 1, 0},
};

static int blocks(void (*run)(int)) {
    return run == alltoall ? ranks : run == strided ? 2 : 1;
}

/* The buffers begin on a page, as those of the OSU benchmarks do. */
static void allocate(void (*run)(int), int new_size) {
    size = new_size;
    size_t bytes = (size_t)size * blocks(run), room = (bytes / 4096 + 1) * 4096;
    free(outgoing);
    free(incoming);
    outgoing = aligned_alloc(4096, room);
    incoming = aligned_alloc(4096, room);
    if (!outgoing || !incoming) fail("out of memory");
    memset(incoming, 0, bytes);
    for (size_t i = 0; i < bytes; i++) outgoing[i] = i % size % 251 + 1;
    for (int i = 0; run == allreduce && i < size / 8; i++) ((double *)outgoing)[i] = i + 1;
    if (run == strided) {
        for (int i = 0; i < size / 8; i++) ((double *)outgoing)[2 * i + 1] = 0;
        MPI_Type_vector(size / 8, 1, 2, MPI_DOUBLE, &every_second);
        MPI_Type_commit(&every_second);
    }
}

static void verify(void (*run)(int)) {
    size_t bytes = (size_t)size * blocks(run);
    if (run == allreduce) {
        for (int i = 0; i < size / 8; i++) {
            if (((double *)incoming)[i] != (i + 1.0) * ranks) fail("a sum is wrong");
        }
    } else if (run != barrier && !(run == windows && rank == 0) && !(run == one_way && rank != 0)
               && memcmp(outgoing, incoming, bytes) != 0) {
        fail("a message arrived wrong");
    }
    memset(incoming, 0, bytes);
}

static long long slice(void (*run)(int), int count) {
    max_of_all(0);
    long long start = nanos();
    run(count);
    long long elapsed = max_of_all(nanos() - start);
    verify(run);
    return elapsed;
}

static void take_turns(const struct test *test, const char *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d", folder, rank);
    FILE *orders = fopen(path, "r");
    if (!orders) fail("cannot open its pipe");
    for (int wanted, count; fscanf(orders, "%d %d", &wanted, &count) == 2;) {
        if (!outgoing || wanted != size) allocate(test->run, wanted);
        slice(test->run, count / 8 + 1);
        long long elapsed = slice(test->run, count);
        if (rank == 0) printf("turn %lld %lld null\n", elapsed, (long long)count * (test->messages + test->more_for_each_peer * (ranks - 1)));
        fflush(stdout);
    }
    fclose(orders);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 3) fail("usage: mpi_bench TEST FOLDER");
    const struct test *test = NULL;
    for (size_t i = 0; i < sizeof TESTS / sizeof *TESTS; i++) {
        if (strcmp(argv[1], TESTS[i].name) == 0) test = &TESTS[i];
    }
    if (test) take_turns(test, argv[2]);
    else fail("there is no such test");
    return MPI_Finalize();
}
