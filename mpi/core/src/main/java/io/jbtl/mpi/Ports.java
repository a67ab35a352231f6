package io.jbtl.mpi;

import io.jbtl.mpi.comm.PortDirectory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets teams of one job find each other with no common parent: MPI's ports and published names. Rank 0 keeps the names, and the rank that
 * opened a port keeps that. Each answers in its progress. The {@link Threading} of its {@link Mpi} says which threads may use it.
 */
public sealed interface Ports permits PortDirectory {
    /** Returns the name of a new port, on which any team can {@link #accept}. */
    String openPort();

    /** Closes a port, so that whoever waits at it gets null. Returns false if this rank does not have it open. */
    boolean closePort(String port);

    /**
     * Waits for a team to {@link #connect}, and joins the two. It is collective, and only the root uses the port.
     *
     * @return null on every member if there is no such port, or it is closed meanwhile
     */
    @Nullable
    Intercommunicator accept(Team team, String port, int root);

    /**
     * Waits until a team accepts this one. It is collective, and only the root uses the port.
     *
     * @return null on every member if there is no such port, or it is closed meanwhile
     */
    @Nullable
    Intercommunicator connect(Team team, String port, int root);

    /** Lets every rank look a port up by a name, and returns false if that is taken. Each has at most 4,096 characters. */
    boolean publish(String service, String port);

    /** Takes back what {@link #publish} did, and returns false if that name does not stand for that port. */
    boolean unpublish(String service, String port);

    /** Returns the port that is published under a name. */
    Optional<String> lookUp(String service);
}
