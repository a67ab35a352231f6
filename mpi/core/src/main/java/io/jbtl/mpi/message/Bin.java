package io.jbtl.mpi.message;

import org.jspecify.annotations.Nullable;

/** What waits under one source and tag, oldest first: receives or envelopes, never both, since those would match. */
final class Bin extends Chain<Node> {
    int source;
    int tag;

    @Nullable
    Bin sibling;
}
