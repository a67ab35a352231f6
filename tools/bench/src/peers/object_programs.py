"""What ObjectPrograms.java does, on mpi4py."""

import sys
import time
from dataclasses import dataclass

from mpi4py import MPI
from mpi4py.futures import MPICommExecutor

ROUNDS = 10
world = MPI.COMM_WORLD


@dataclass
class Particle:
    id: int
    mass: float
    kind: str


def timed(steps, parts, one_round):
    for _ in range(ROUNDS):
        start = time.perf_counter_ns()
        one_round(steps)
        nanos = time.perf_counter_ns() - start
    if world.rank == 0:
        print("time", nanos / (steps * parts))


def ping_pong(ball):
    def one_round(steps):
        if world.rank == 0:
            for _ in range(steps):
                world.send(ball, 1, 0)
                assert world.recv(None, 1, 0) == ball
        else:
            for _ in range(steps):
                world.send(world.recv(None, 0, 0), 0, 0)

    timed(20_000, 2, one_round)


def allgather(particle):
    last = world.size - 1

    def one_round(steps):
        for _ in range(steps):
            assert world.allgather(particle)[-1].id == last

    timed(20_000, 1, one_round)


def nothing():
    return 0


def pool():
    with MPICommExecutor(world) as executor:

        def one_round(steps):
            for result in [executor.submit(nothing) for _ in range(steps)]:
                assert result.result() == 0

        if executor is not None:
            timed(2_000, 1, one_round)


if __name__ == "__main__":
    mine = Particle(world.rank, 0.5, "electron")
    {
        "record": lambda: ping_pong(mine),
        "map": lambda: ping_pong({"id": world.rank, "mass": 0.5, "kind": "electron"}),
        "nested": lambda: ping_pong([mine, [1, 2, 3]]),
        "allgather": lambda: allgather(mine),
        "pool": pool,
    }[sys.argv[1]]()
