package io.jbtl.cli.aot;

/** How a job's ranks are divided among JVMs. Each shape loads other classes, and has a cache of its own. */
public enum JobShape {
    /** Each rank has a JVM. */
    RANK(2, 1),
    /** One JVM has all ranks, and so opens neither UCX nor a socket. */
    THREADS(2, 2),
    /** Several JVMs have several ranks each. */
    HYBRID(4, 2);

    /** Those of the training job. */
    final int ranks;

    final int ranksPerJvm;

    JobShape(int ranks, int ranksPerJvm) {
        this.ranks = ranks;
        this.ranksPerJvm = ranksPerJvm;
    }

    public static JobShape of(int ranks, int ranksPerJvm) {
        if (ranksPerJvm == 1) {
            return RANK;
        }
        return ranks <= ranksPerJvm ? THREADS : HYBRID;
    }
}
