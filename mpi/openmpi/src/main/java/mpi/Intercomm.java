package mpi;

import io.jbtl.mpi.Intercommunicator;

/** A communicator of two groups. A source, destination or root is a rank in the remote one. It has the rules of {@link Comm}. */
public final class Intercomm extends Comm {
    Intercomm() {
        super("");
    }

    @Override
    Comm blank() {
        return new Intercomm();
    }

    private Intercommunicator joined() {
        return (Intercommunicator) peers();
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public Intercomm clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    @Override
    public Intercomm dup() throws MPIException {
        try {
            return (Intercomm) duplicate(true);
        } catch (RuntimeException e) {
            throw raise("dup", e);
        }
    }

    @Override
    public Intercomm iDup() throws MPIException {
        try {
            return (Intercomm) duplicate(false);
        } catch (RuntimeException e) {
            throw raise("iDup", e);
        }
    }

    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        try {
            Intercomm copy = dup();
            copy.setInfo(info);
            return copy;
        } catch (RuntimeException e) {
            throw raise("dupWithInfo", e);
        }
    }

    /** Returns the size of the other group. */
    public int getRemoteSize() throws MPIException {
        try {
            return joined().remoteGroup().size();
        } catch (RuntimeException e) {
            throw raise("getRemoteSize", e);
        }
    }

    /** Returns the other group. */
    public Group getRemoteGroup() throws MPIException {
        try {
            return new Group(joined().remoteGroup());
        } catch (RuntimeException e) {
            throw raise("getRemoteGroup", e);
        }
    }

    /** Makes one group of both. It is collective, and a group that gives {@code high} comes second. */
    public Intracomm merge(boolean high) throws MPIException {
        try {
            return derive(new Intracomm(""), joined().merge(high));
        } catch (RuntimeException e) {
            throw raise("merge", e);
        }
    }

    /** Returns a null communicator, since no job is spawned by another. */
    public static Intercomm getParent() throws MPIException {
        return new Intercomm();
    }
}
