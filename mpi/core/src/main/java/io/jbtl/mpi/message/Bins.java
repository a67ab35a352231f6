package io.jbtl.mpi.message;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A hash table of bins. An empty bin stays until the table fills, so a steady exchange changes nothing in it. */
final class Bins {
    private static final int MIN_SLOTS = 16;

    /** A table of up to this size does not shrink. */
    private static final int SMALL_SLOTS = 4096;

    private @Nullable Bin[] slots = new Bin[MIN_SLOTS];
    private @Nullable Bin spare;
    private @Nullable Bin recent;
    private int count;

    @Nullable
    Bin find(int source, int tag) {
        Bin bin = recent;
        return bin != null && bin.source == source && bin.tag == tag ? bin : search(source, tag);
    }

    private @Nullable Bin search(int source, int tag) {
        Bin bin = slots[slot(source, tag)];
        while (bin != null && (bin.source != source || bin.tag != tag)) {
            bin = bin.sibling;
        }
        recent = bin;
        return bin;
    }

    /** Returns the bin, new if need be. It is valid until the next call, and for as long as it holds something. */
    Bin open(int source, int tag) {
        Bin bin = find(source, tag);
        return bin != null ? bin : add(source, tag);
    }

    private Bin add(int source, int tag) {
        if (count == slots.length) {
            tidy();
        }
        Bin bin = spare != null ? spare : new Bin();
        spare = bin.sibling;
        bin.source = source;
        bin.tag = tag;
        link(bin);
        return bin;
    }

    private void link(Bin bin) {
        int slot = slot(bin.source, bin.tag);
        bin.sibling = slots[slot];
        slots[slot] = bin;
        count++;
    }

    /** Sets the empty bins aside, and leaves the table at most half full. */
    private void tidy() {
        recent = null;
        Bin kept = null;
        int live = 0;
        for (int i = 0; i < slots.length; i++) {
            for (Bin bin; (bin = slots[i]) != null; ) {
                slots[i] = bin.sibling;
                if (bin.isEmpty()) {
                    bin.sibling = spare;
                    spare = bin;
                } else {
                    bin.sibling = kept;
                    kept = bin;
                    live++;
                }
            }
        }
        if (live > slots.length / 2) {
            slots = new Bin[slots.length * 2];
        } else if (slots.length > SMALL_SLOTS && live < slots.length / 8) {
            slots = new Bin[slots.length / 4];
            spare = null;
        }
        count = 0;
        while (kept != null) {
            Bin next = kept.sibling;
            link(kept);
            kept = next;
        }
    }

    private int slot(int source, int tag) {
        return (int)
                ((Wire.address(source, tag) * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(slots.length - 1));
    }

    /** Returns every receive that waits. */
    List<Receive> receives() {
        List<Receive> all = new ArrayList<>();
        for (Bin first : slots) {
            for (Bin bin = first; bin != null; bin = bin.sibling) {
                for (Node node = bin.first(); node instanceof Receive receive; node = node.next) {
                    all.add(receive);
                }
            }
        }
        return all;
    }
}
