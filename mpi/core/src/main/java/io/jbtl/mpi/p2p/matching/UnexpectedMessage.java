package io.jbtl.mpi.p2p.matching;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.ListItem;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import io.jbtl.spi.BtlException;
import org.jspecify.annotations.Nullable;

/** A message that came before its receive, with as much of its data as was sent. */
public final class UnexpectedMessage extends ListItem {
    /** Room for the data, kept from one use to the next. */
    public final TypedBuffer data;

    /** Its neighbours among all the team's unexpected messages, by arrival. */
    public @Nullable UnexpectedMessage older;

    public @Nullable UnexpectedMessage newer;

    /** The tag of its first fragment. A {@link MessageHeaders#LONG_EAGER} becomes an eager one once it is whole. */
    public int kind;

    public int source;
    public int level;
    public int tag;
    public int held;
    public long length;

    public long firstWord;
    public long regionOffset;

    /** The ids of an RTS, or the rank that a poison blames. */
    public long word;

    /** Why the rest of a long eager message never came, or null. */
    public @Nullable BtlException failure;

    BacklogIndex.@Nullable Entry indexEntries;

    /** The bytes of data that it will hold. */
    int reserved;

    public UnexpectedMessage(TypedBuffer data) {
        this.data = data;
    }

    /** Returns the credit that the sender spent on it. */
    public int cost() {
        return kind == MessageHeaders.EAGER
                ? reserved + MessageHeaders.EAGER_OVERHEAD
                : kind == MessageHeaders.RTS ? held : 0;
    }
}
