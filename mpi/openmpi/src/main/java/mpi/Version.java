package mpi;

/** A version of the MPI standard. Any thread may use it. */
public final class Version {
    private final int version;
    private final int subVersion;

    Version(int version, int subVersion) {
        this.version = version;
        this.subVersion = subVersion;
    }

    /** Returns the part before the point. */
    public int getVersion() {
        return version;
    }

    /** Returns the part after the point. */
    public int getSubVersion() {
        return subVersion;
    }
}
