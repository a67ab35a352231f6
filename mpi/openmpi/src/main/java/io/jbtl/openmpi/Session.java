package io.jbtl.openmpi;

import mpi.Datatype;
import mpi.MPIException;
import mpi.Op;
import org.jspecify.annotations.Nullable;

/**
 * What the class {@code mpi.MPI} needs of the rest of its package. Ranks that share a JVM each load their own copy of that one class, and
 * share the others. A class from another loader can use only public members, and package {@code mpi} may have no others than Open MPI's. So
 * this interface stands between them. Any thread may call it.
 */
public interface Session {
    /** Makes the session of the rank that has loaded {@code mpiClass}. */
    static Session of(Class<?> mpiClass) {
        try {
            var constructor = Class.forName("mpi.RankSession").getDeclaredConstructor(ClassLoader.class);
            constructor.setAccessible(true);
            return (Session) constructor.newInstance(mpiClass.getClassLoader());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("another package mpi hides a part of jbtl's", e);
        }
    }

    /** Joins the job, and returns the level of thread support. */
    int open(int required) throws MPIException;

    /** Waits for every rank, and leaves the job. */
    void close() throws MPIException;

    boolean isInitialized();

    boolean isFinalized();

    int threadLevel() throws MPIException;

    boolean isMainThread() throws MPIException;

    String processorName() throws MPIException;

    void attach(byte[] buffer) throws MPIException;

    byte @Nullable [] detach() throws MPIException;

    Datatype datatype(String name);

    Op op(String name, io.jbtl.mpi.Op predefined);

    /** Returns any other predefined object, by its name in {@code mpi.MPI}. */
    Object constant(String name);
}
