package io.jbtl.mpi.message;

import io.jbtl.mpi.datatype.TypedBuffer;
import org.jspecify.annotations.Nullable;

/** A message that came before its receive, with as much of its data as was sent. */
final class Envelope extends Node {
    /** Room for the data, kept from one use to the next. */
    final TypedBuffer data;

    /** Its neighbours among all of the mailbox's envelopes, by arrival. */
    @Nullable
    Envelope older;

    @Nullable
    Envelope newer;

    /** {@link Wire#EAGER}, {@link Wire#OFFER} or {@link Wire#POISON}. */
    int kind;

    int source;
    int level;
    int tag;
    int held;
    long length;

    long firstWord;
    long regionOffset;

    /** The ids of an offer, or the rank that a poison blames. */
    long word;

    Envelope(TypedBuffer data) {
        this.data = data;
    }

    /** Returns the credit that the sender spent on it. */
    int cost() {
        return kind == Wire.EAGER ? held + Wire.EAGER_OVERHEAD : held;
    }
}
