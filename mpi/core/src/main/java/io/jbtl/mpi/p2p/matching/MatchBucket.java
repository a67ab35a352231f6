package io.jbtl.mpi.p2p.matching;

import io.jbtl.mpi.internal.IntrusiveList;
import io.jbtl.mpi.internal.ListItem;
import org.jspecify.annotations.Nullable;

/** What waits under one source and tag, oldest first: receives or messages, never both, since those would match. */
public final class MatchBucket extends IntrusiveList<ListItem> {
    public int source;
    public int tag;

    public @Nullable MatchBucket sibling;
}
