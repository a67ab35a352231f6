package io.jbtl.mpi.internal;

import org.jspecify.annotations.Nullable;

/** Something that is in at most one {@link IntrusiveList}. */
public abstract class ListItem {
    public @Nullable ListItem next;

    public @Nullable ListItem previous;
}
