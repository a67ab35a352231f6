package io.jbtl.mpi.message;

import org.jspecify.annotations.Nullable;

/** Something that is in at most one {@link Chain}. */
abstract class Node {
    @Nullable
    Node next;

    @Nullable
    Node previous;
}
