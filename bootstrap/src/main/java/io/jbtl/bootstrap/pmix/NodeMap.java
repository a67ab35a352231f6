package io.jbtl.bootstrap.pmix;

import io.jbtl.spi.BtlException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Works out which ranks share a machine. PMIx has a node id, but Slurm 22.05 reports the asker's own for every rank.
 * And this machine may go by two names, so its ranks come from the launcher's list, and only the others from names.
 */
final class NodeMap {
    private NodeMap() {}

    /** For each rank, the lowest rank on its machine. */
    static int[] of(int size, String localPeers, IntFunction<String> hostOf) {
        var local = new BitSet();
        for (String peer : localPeers.split(",", -1)) {
            if (!peer.matches("[0-9]{1,9}") || Integer.parseInt(peer) >= size) {
                throw new BtlException("the launcher lists \"" + peer + "\" as a rank of a job of " + size);
            }
            local.set(Integer.parseInt(peer));
        }
        Map<String, Integer> firstOnHost = new HashMap<>();
        int first = local.nextSetBit(0);
        int[] nodes = new int[size];
        Arrays.setAll(
                nodes, rank -> local.get(rank) ? first : firstOnHost.computeIfAbsent(hostOf.apply(rank), _ -> rank));
        return nodes;
    }
}
