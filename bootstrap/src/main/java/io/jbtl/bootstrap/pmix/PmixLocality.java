package io.jbtl.bootstrap.pmix;

import io.jbtl.spi.BtlException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * Works out which ranks share a machine. PMIx has a node id, but Slurm 22.05 reports the asker's own for every rank.
 * And this machine may go by two names, so its ranks come from the launcher's list, and only the others from names.
 */
final class PmixLocality {
    private PmixLocality() {}

    /** For each rank, the lowest rank on its machine. */
    static int[] of(int size, String localPeers, IntFunction<String> hostOf) {
        var local = new BitSet();
        for (String peer : localPeers.split(",", -1)) {
            local.set(rank(peer, size));
        }
        Map<String, Integer> firstOnHost = new HashMap<>();
        int first = local.nextSetBit(0);
        int[] nodes = new int[size];
        for (int rank = 0; rank < size; rank++) {
            Integer lowest =
                    local.get(rank) ? Integer.valueOf(first) : firstOnHost.putIfAbsent(hostOf.apply(rank), rank);
            nodes[rank] = lowest == null ? rank : lowest;
        }
        return nodes;
    }

    private static int rank(String text, int size) {
        try {
            return Objects.checkIndex(Integer.parseInt(text), size);
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            throw new BtlException("the launcher lists \"" + text + "\" as a rank of a job of " + size, e);
        }
    }
}
