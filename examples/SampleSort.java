import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Sorts records over all ranks. Start it with a launcher, or give it a number of ranks to run as threads. */
public class SampleSort {
    record Reading(double value, int sensor) implements Serializable {}

    public static void main(String[] args) {
        if (args.length > 0) {
            var _ = Mpi.run(Integer.parseInt(args[0]), SampleSort::sort);
        } else {
            try (Mpi mpi = Mpi.open(Threading.MULTIPLE)) {
                var _ = sort(mpi.world());
            }
        }
    }

    static List<Reading> sort(Team team) {
        var random = new Random(team.rank());
        List<Reading> mine = random.doubles(10_000)
                .mapToObj(value -> new Reading(value, team.rank()))
                .toList();

        // A sample from every rank shows where to cut the range, so that all get about equal shares.
        List<Double> sample = mine.stream().limit(100).map(Reading::value).toList();
        List<Double> all = team.objects().allgather(sample).stream()
                .flatMap(List::stream)
                .sorted()
                .toList();
        List<List<Reading>> shares = new ArrayList<>();
        IntStream.range(0, team.size()).forEach(_ -> shares.add(new ArrayList<>()));
        for (Reading reading : mine) {
            int place = Math.abs(Collections.binarySearch(all, reading.value()) + 1);
            shares.get(Math.min(place / sample.size(), team.size() - 1)).add(reading);
        }
        List<Reading> sorted = new ArrayList<>();
        team.objects().alltoall(shares).forEach(sorted::addAll);
        sorted.sort(Comparator.comparingDouble(Reading::value));

        String range = sorted.size() + " from " + sorted.getFirst() + " to " + sorted.getLast();
        team.objects().gather(range, 0).forEach(System.out::println);
        return sorted;
    }
}
