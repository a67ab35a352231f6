package io.jbtl.mpi.p2p.matching;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.ListItem;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import org.jspecify.annotations.Nullable;

/** A message that came before its receive, with as much of its data as was sent. */
public final class UnexpectedMessage extends ListItem {
    /** Room for the data, kept from one use to the next. */
    public final TypedBuffer data;

    /** Its neighbours among all of the mailbox's envelopes, by arrival. */
    public @Nullable UnexpectedMessage older;

    public @Nullable UnexpectedMessage newer;

    /** {@link MessageHeaders#EAGER}, {@link MessageHeaders#RTS} or {@link MessageHeaders#POISON}. */
    public int kind;

    public int source;
    public int level;
    public int tag;
    public int held;
    public long length;

    public long firstWord;
    public long regionOffset;

    /** The ids of an offer, or the rank that a poison blames. */
    public long word;

    public UnexpectedMessage(TypedBuffer data) {
        this.data = data;
    }

    /** Returns the credit that the sender spent on it. */
    public int cost() {
        return kind == MessageHeaders.EAGER ? held + MessageHeaders.EAGER_OVERHEAD : held;
    }
}
