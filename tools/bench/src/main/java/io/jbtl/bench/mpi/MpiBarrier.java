package io.jbtl.bench.mpi;

/** {@code barrier}. */
final class MpiBarrier extends MpiTrial {
    MpiBarrier(MpiSession session) {
        super(session);
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            world.barrier();
        }
    }

    /** A barrier carries no data. */
    @Override
    public void verify() {}
}
