package mpi;

import io.jbtl.mpi.Intercommunicator;

/** A communicator of two groups. A source, destination or root is a rank in the remote one. It has the rules of {@link Comm}. */
public final class Intercomm extends Comm {
    Intercomm(RankSession session) {
        super(session, "");
    }

    @Override
    Comm blank() {
        return new Intercomm(session);
    }

    private Intercommunicator joined() {
        return (Intercommunicator) peers();
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    public Intercomm dup() throws MPIException {
        return (Intercomm) super.dup();
    }

    @Override
    public Intercomm iDup() throws MPIException {
        return (Intercomm) super.iDup();
    }

    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        return (Intercomm) super.dupWithInfo(info);
    }

    /** Returns the size of the other group. */
    public int getRemoteSize() throws MPIException {
        return errors.call("getRemoteSize", () -> joined().remoteGroup().size());
    }

    /** Returns the other group. */
    public Group getRemoteGroup() throws MPIException {
        return errors.call("getRemoteGroup", () -> new Group(joined().remoteGroup()));
    }

    /** Makes one group of both. It is collective, and a group that gives {@code high} comes second. */
    public Intracomm merge(boolean high) throws MPIException {
        return errors.call("merge", () -> derive(new Intracomm(session, ""), joined().merge(high)));
    }

    /** Returns a null communicator, since no job is spawned by another. */
    public static Intercomm getParent() throws MPIException {
        return Errors.OF_WORLD.call("getParent", () -> new Intercomm(RankSession.calling()));
    }
}
