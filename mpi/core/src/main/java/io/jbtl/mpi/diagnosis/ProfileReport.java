package io.jbtl.mpi.diagnosis;

import io.jbtl.mpi.Team;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/** Lays out the profile of a job as tables. It pads by hand, since a formatter takes longer to load than a short job runs. */
final class ProfileReport {
    private static final int MAX_ROWS = 10;
    private static final int WIDTH = 12;

    private record Wait(int rank, int peer, long nanos) {}

    private final SortedMap<Integer, RankProfile> ranks;
    private final StringBuilder text =
            new StringBuilder("jbtl: the job's profile, from Init to Finalize. Times are sampled.\n");

    private ProfileReport(SortedMap<Integer, RankProfile> ranks) {
        this.ranks = ranks;
    }

    static String of(SortedMap<Integer, RankProfile> ranks) {
        var report = new ProfileReport(ranks);
        report.addShares();
        report.addSites();
        report.addSizes();
        report.addWaits();
        return report.text.toString();
    }

    private void addShares() {
        text.append("Time in MPI\n");
        row("", "rank", "elapsed ms", "in MPI ms", "share");
        for (Map.Entry<Integer, RankProfile> entry : ranks.entrySet()) {
            RankProfile rank = entry.getValue();
            row(
                    "",
                    entry.getKey(),
                    millis(rank.elapsed),
                    millis(rank.timeInMpi()),
                    percent(rank.timeInMpi(), rank.elapsed));
        }
    }

    private void addSites() {
        Map<CallSite, Long> sites = new HashMap<>();
        long total = 0;
        for (RankProfile rank : ranks.values()) {
            total += rank.timeInMpi();
            for (Map.Entry<CallSite, Long> site : rank.timeBySite.entrySet()) {
                sites.put(site.getKey(), sites.getOrDefault(site.getKey(), 0L) + site.getValue());
            }
        }
        List<Map.Entry<CallSite, Long>> costliest = new ArrayList<>(sites.entrySet());
        costliest.sort(Collections.reverseOrder(Map.Entry.comparingByValue()));
        text.append("The costliest call sites, over all ranks\n");
        row("call", "ms", "of MPI time");
        for (Map.Entry<CallSite, Long> site : first(costliest)) {
            row(site.getKey().toString(), millis(site.getValue()), percent(site.getValue(), total));
        }
    }

    private void addSizes() {
        text.append("Messages by size\n");
        row("bytes each", "sends", "collective", "bytes");
        for (int size = 0; size < RankProfile.SIZE_CLASSES; size++) {
            long sends = 0;
            long collective = 0;
            long bytes = 0;
            for (RankProfile rank : ranks.values()) {
                sends += rank.pointToPoint[size];
                collective += rank.inCollectives[size];
                bytes += rank.bytes[size];
            }
            if (sends + collective != 0) {
                row(
                        size < 2 ? Integer.toString(size) : (1L << (size - 1)) + " to " + ((1L << size) - 1),
                        sends,
                        collective,
                        bytes);
            }
        }
    }

    private void addWaits() {
        List<Wait> waits = new ArrayList<>();
        for (Map.Entry<Integer, RankProfile> rank : ranks.entrySet()) {
            for (Map.Entry<Integer, Long> peer : rank.getValue().waitByPeer.entrySet()) {
                waits.add(new Wait(rank.getKey(), peer.getKey(), peer.getValue()));
            }
        }
        waits.sort((one, other) -> Long.compare(other.nanos(), one.nanos()));
        text.append("Who waits for whom\n");
        row("", "rank", "waits for", "ms");
        for (Wait wait : first(waits)) {
            row("", wait.rank(), wait.peer() == Team.ANY_SOURCE ? "any" : wait.peer(), millis(wait.nanos()));
        }
    }

    private static <T> List<T> first(List<T> rows) {
        return rows.subList(0, Math.min(rows.size(), MAX_ROWS));
    }

    /** Adds right-aligned cells, and then a label of any length. */
    private void row(String label, Object... cells) {
        for (Object cell : cells) {
            String value = cell.toString();
            text.repeat(' ', Math.max(1, WIDTH - value.length())).append(value);
        }
        text.append(label.isEmpty() ? "" : "  ").append(label).append('\n');
    }

    private static long millis(long nanos) {
        return Math.round(nanos / 1e6);
    }

    private static String percent(long part, long whole) {
        return Math.round(100.0 * part / Math.max(whole, 1)) + "%";
    }
}
