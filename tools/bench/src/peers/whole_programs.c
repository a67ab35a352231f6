/* The programs of WholePrograms.java, in C. The argument names one. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;

static void check(int right) {
  if (!right) {
    fprintf(stderr, "a wrong result\n");
    MPI_Abort(WORLD, 1);
  }
}

static void ping_pong(int trips) {
  long ball = 0;
  for (int i = 0; i < trips; i++) {
    if (rank % 2 == 0) {
      MPI_Send(&ball, 1, MPI_LONG, rank + 1, 0, WORLD);
      MPI_Recv(&ball, 1, MPI_LONG, rank + 1, 0, WORLD, MPI_STATUS_IGNORE);
    } else {
      MPI_Recv(&ball, 1, MPI_LONG, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
      ball++;
      MPI_Send(&ball, 1, MPI_LONG, rank - 1, 0, WORLD);
    }
  }
  check(ball == trips);
}

static double relax(const double *grid, double *next, int rows, int columns) {
  double change = 0;
  for (int row = 1; row <= rows; row++) {
    for (int at = row * columns + 1; at < (row + 1) * columns - 1; at++) {
      next[at] = 0.25 * (grid[at - 1] + grid[at + 1] + grid[at - columns] + grid[at + columns]);
      double difference = fabs(next[at] - grid[at]);
      change = difference > change ? difference : change;
    }
  }
  return change;
}

static void stencil(int steps) {
  int rows = 16, columns = 64;
  double *grid = calloc((rows + 2) * columns, sizeof(double)), *next = calloc((rows + 2) * columns, sizeof(double));
  for (int i = 0; i < columns; i++) grid[i] = next[i] = rank == 0;
  int up = rank == 0 ? MPI_PROC_NULL : rank - 1, down = rank == size - 1 ? MPI_PROC_NULL : rank + 1;
  double largest = 0;
  for (int step = 0; step < steps; step++) {
    MPI_Sendrecv(grid + columns, columns, MPI_DOUBLE, up, 0, grid + (rows + 1) * columns, columns, MPI_DOUBLE, down, 0,
                 WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(grid + rows * columns, columns, MPI_DOUBLE, down, 1, grid, columns, MPI_DOUBLE, up, 1, WORLD,
                 MPI_STATUS_IGNORE);
    double change = relax(grid, next, rows, columns);
    MPI_Allreduce(&change, &largest, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    double *old = grid;
    grid = next;
    next = old;
  }
  check(largest < 1e-6 && grid[rows * columns + columns / 2] > 0);
}

static void alltoall(int rounds, int part, int ints) {
  int *settings = calloc(ints, sizeof(int));
  double *out = calloc(part * size, sizeof(double)), *in = calloc(part * size, sizeof(double));
  for (int round = 0; round < rounds; round++) {
    settings[ints - 1] = rank == round % size ? round : -1;
    MPI_Bcast(settings, ints, MPI_INT, round % size, WORLD);
    for (int peer = 0; peer < size; peer++) out[peer * part + round % part] = settings[ints - 1] + rank;
    MPI_Alltoall(out, part, MPI_DOUBLE, in, part, MPI_DOUBLE, WORLD);
    for (int peer = 0; peer < size; peer++) check(in[peer * part + round % part] == round + peer);
  }
}

static void mixed(int rounds) {
  static int out[1 << 16], in[1 << 16];
  MPI_Request requests[2];
  MPI_Status statuses[2];
  for (int round = 0; round < rounds; round++) {
    int count = 1 << (round * 7 % 17);
    out[count - 1] = round;
    MPI_Irecv(in, 1 << 16, MPI_INT, (rank + size - 1) % size, round % 100, WORLD, &requests[0]);
    MPI_Isend(out, count, MPI_INT, (rank + 1) % size, round % 100, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    check(in[count - 1] == round);
  }
}

static void halos(int steps) {
  enum { MOST = 6000, TERMS = 2000 };
  static double out[2 * MOST], in[2 * MOST], terms[TERMS], sums[TERMS];
  int left = (rank + size - 1) % size, right = (rank + 1) % size;
  MPI_Request requests[4];
  MPI_Status statuses[4];
  for (int step = 0; step < steps; step++) {
    int count = MOST >> step * 5 % 13;
    out[count - 1] = step;
    out[MOST + count - 1] = -step;
    MPI_Irecv(in, MOST, MPI_DOUBLE, left, 0, WORLD, &requests[0]);
    MPI_Irecv(in + MOST, MOST, MPI_DOUBLE, right, 1, WORLD, &requests[1]);
    MPI_Isend(out, count, MPI_DOUBLE, right, 0, WORLD, &requests[2]);
    MPI_Isend(out + MOST, count, MPI_DOUBLE, left, 1, WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
    int summed = step % 16 == 0 ? TERMS : 1;
    terms[summed - 1] = in[count - 1] - in[MOST + count - 1];
    MPI_Allreduce(terms, sums, summed, MPI_DOUBLE, MPI_SUM, WORLD);
    check(sums[summed - 1] == 2.0 * step * size);
  }
}

static void curve(void) {
  ping_pong(1);
  double millis[7], start = MPI_Wtime();
  for (int power = 0, done = 0, due = 1; power < 7; power++, done = due, due *= 10) {
    ping_pong(due - done);
    millis[power] = (MPI_Wtime() - start) * 1e3;
  }
  for (int power = 0, due = 1; power < 7 && rank == 0; power++, due *= 10) printf("trips-%d %f\n", due, millis[power]);
}

/* Rank 0 puts to rank 1 and adds to a word there, with a flush after each. It prints the last round's nanoseconds. */
static void windows(int times) {
  long one = 1, old = 0, *memory;
  double put = 0, fetch = 0;
  MPI_Win window;
  MPI_Win_allocate(sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  if (rank == 0) {
    MPI_Win_lock_all(0, window);
    for (int round = 0; round < 10; round++) {
      double start = MPI_Wtime();
      for (int i = 0; i < times; i++) {
        MPI_Put(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, window);
        MPI_Win_flush(1, window);
      }
      put = MPI_Wtime() - start;
      for (int i = 0; i < times; i++) {
        MPI_Fetch_and_op(&one, &old, MPI_LONG, 1, 0, MPI_SUM, window);
        MPI_Win_flush(1, window);
      }
      fetch = MPI_Wtime() - start - put;
      check(old == times);
    }
    MPI_Win_unlock_all(window);
    printf("put %f\nfetch %f\n", put * 1e9 / times, fetch * 1e9 / times);
  }
  MPI_Win_free(&window);
}

/* The ranks take turns at the ints of a file, which they write and read with one collective each. It prints those calls' milliseconds. */
static void file(int count, const char *name) {
  int *values = malloc(count * sizeof(int)), *read = malloc(count * sizeof(int));
  for (int i = 0; i < count; i++) values[i] = 2 * i + rank, read[i] = -1;
  MPI_File file;
  MPI_Datatype every_other;
  MPI_Type_create_resized(MPI_INT, 0, 8, &every_other);
  MPI_Type_commit(&every_other);
  check(MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  MPI_File_set_view(file, 4 * rank, MPI_INT, every_other, "native", MPI_INFO_NULL);
  MPI_Barrier(WORLD);
  double start = MPI_Wtime();
  MPI_File_write_at_all(file, 0, values, count, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  double middle = MPI_Wtime();
  MPI_File_read_at_all(file, 0, read, count, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  double end = MPI_Wtime();
  check(memcmp(read, values, count * sizeof(int)) == 0);
  MPI_File_close(&file);
  MPI_Type_free(&every_other);
  if (rank == 0) printf("write %f\nread %f\n", (middle - start) * 1e3, (end - middle) * 1e3);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  const char *name = argc > 1 ? argv[1] : "";
  if (!strcmp(name, "hello")) ping_pong(1);
  else if (!strcmp(name, "pingpong")) ping_pong(2000000);
  else if (!strcmp(name, "stencil")) stencil(300000);
  else if (!strcmp(name, "alltoall")) alltoall(200000, 1024, 64);
  else if (!strcmp(name, "transpose")) alltoall(10000, 32 << 10, 8 << 10);
  else if (!strcmp(name, "halos")) halos(size == 2 ? 60000 : 8000);
  else if (!strcmp(name, "mixed")) mixed(100000);
  else if (!strcmp(name, "windows")) windows(2000000);
  else if (!strcmp(name, "file") && argc > 2) file(4 << 20, argv[2]);
  else if (!strcmp(name, "curve")) curve();
  else check(0);
  return MPI_Finalize();
}
