package io.jbtl.bootstrap.pmi;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code PMI_process_mapping}, as in {@code (vector,(0,2,4),(2,1,1))}. Each block has a first node, a number of nodes, and the ranks that each of those
 * gets. The blocks repeat until every rank has a node.
 */
final class ProcessMapping {
    private static final Pattern BLOCK = Pattern.compile("\\G,\\((\\d{1,8}),([1-9]\\d{0,7}),([1-9]\\d{0,7})\\)");
    private static final String START = "(vector";

    private ProcessMapping() {}

    /** Returns each rank's node, or null if the text is of another form. MPICH 5 has a second one, and others leave it empty where it would be too long. */
    static int @Nullable [] nodes(String text, int size) {
        if (!text.startsWith(START)) {
            return null;
        }
        List<Integer> once = new ArrayList<>();
        String blocks = text.substring(START.length());
        int end = 0;
        for (Matcher block = BLOCK.matcher(blocks); block.find(); end = block.end()) {
            long perNode = Long.parseLong(block.group(3));
            for (long i = 0; i < Long.parseLong(block.group(2)) * perNode && once.size() < size; i++) {
                once.add(Integer.parseInt(block.group(1)) + (int) (i / perNode));
            }
        }
        if (once.isEmpty() || !blocks.substring(end).equals(")")) {
            return null;
        }
        int[] nodes = new int[size];
        for (int rank = 0; rank < size; rank++) {
            nodes[rank] = once.get(rank % once.size());
        }
        return nodes;
    }
}
