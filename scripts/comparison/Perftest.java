import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** ucx_perftest, which starts quickly enough to be started for each turn. */
final class Perftest extends Contender {
    private static final int CSV_FIELDS = 8;

    private final Options options;

    Perftest(Side side, Options options) {
        super(side);
        this.options = options;
    }

    /** Takes its overall rate, which has more digits than its latency, and counts a ping-pong as two messages. */
    @Override
    Turn take(int size, int count) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(side.words());
        words.addAll(List.of("-s", "" + size, "-n", "" + count, "-w", "" + (count / 8 + 1)));
        List<String> output = Child.output(options, words);
        String[] fields = output.isEmpty() ? new String[0] : output.getLast().split(",");
        if (fields.length != CSV_FIELDS) {
            throw new IOException("cannot read the output of ucx_perftest: " + output);
        }
        long messages = (long) count * (side.path().endsWith("_lat") ? 2 : 1);
        return new Turn(messages * 1e9 / Double.parseDouble(fields[CSV_FIELDS - 1]), messages);
    }
}
