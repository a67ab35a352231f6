package io.jbtl.bench.harness;

import com.fasterxml.jackson.jr.ob.JSON;
import io.jbtl.spi.Route;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Prints results to standard output, as JSON or as the rows of a table. */
final class BenchReport {
    private static final List<String> PERCENTILES = List.of("50", "90", "99", "99.9");
    private static final MathContext DIGITS = new MathContext(5);

    private final BenchRequest request;
    private final Metric metric;
    private final int ranks;
    private String heading = "";

    BenchReport(BenchRequest request, Metric metric, int ranks) {
        this.request = request;
        this.metric = metric;
        this.ranks = ranks;
    }

    void print(int size, Trial trial, Measurement measurement) throws IOException {
        Map<String, Double> figures = figures(size, measurement);
        if (request.json()) {
            System.out.println(JSON.std
                    .with(JSON.Feature.WRITE_NULL_PROPERTIES)
                    .asString(object(size, trial, measurement, figures)));
        } else {
            printRow(size, trial, measurement, figures);
        }
    }

    private Map<String, Double> figures(int size, Measurement measurement) {
        Map<String, Double> figures = new LinkedHashMap<>();
        double fastest = metric.figure(measurement.rounds().percentile(0), size);
        double slowest = metric.figure(measurement.rounds().percentile(100), size);
        figures.put("median", metric.figure(measurement.rounds().percentile(50), size));
        figures.put("min", Math.min(fastest, slowest));
        figures.put("max", Math.max(fastest, slowest));
        if (measurement.singles().count() > 0) {
            for (String percent : PERCENTILES) {
                double nanos = measurement.singles().percentile(Double.parseDouble(percent));
                figures.put("p" + percent, metric.figure(nanos, size));
            }
        }
        return figures;
    }

    private Map<String, ?> object(int size, Trial trial, Measurement measurement, Map<String, Double> figures) {
        Route route = trial.route();
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        object.put("test", request.test());
        object.put("level", request.level());
        object.put("size", size);
        object.put("ranks", ranks);
        object.put("domain", route == null ? null : route.domain());
        object.put("transport", route == null ? null : route.transport());
        object.put("device", route == null ? null : route.device());
        object.put("connection_domain", route == null ? null : route.connectionDomain());
        object.put("ring", route != null && route.ring());
        object.put("unit", metric.unit);
        figures.forEach((name, figure) -> object.put(name, rounded(figure)));
        object.put("rounds", measurement.rounds().count());
        object.put("samples", measurement.singles().count());
        object.put("allocated_bytes_per_message", allocated(measurement));
        object.putAll(new TreeMap<>(trial.details()));
        return object;
    }

    private void printRow(int size, Trial trial, Measurement measurement, Map<String, Double> figures) {
        String title = "%s at level %s over %s, in %s"
                .formatted(
                        request.test(),
                        request.level(),
                        Objects.toString(trial.route(), "another library"),
                        metric.tableUnit);
        if (!title.equals(heading)) {
            heading = title;
            StringBuilder names = new StringBuilder("%9s".formatted("bytes"));
            figures.keySet().forEach(name -> names.append(" %10s".formatted(name)));
            System.out.println(title + "\n" + names + "  allocated B/message");
        }
        StringBuilder row = new StringBuilder("%9s".formatted(size));
        for (double figure : figures.values()) {
            row.append(String.format(Locale.ROOT, " %10.3f", figure / metric.tableScale));
        }
        row.append(" %20s".formatted(Objects.toString(allocated(measurement), "-")));
        new TreeMap<>(trial.details()).forEach((name, value) -> row.append("  " + name + "=" + value));
        System.out.println(row);
    }

    /** Without an exponent, which not every reader of JSON expects. */
    private static BigDecimal rounded(double figure) {
        return new BigDecimal(new BigDecimal(figure, DIGITS).toPlainString());
    }

    private static @Nullable BigDecimal allocated(Measurement measurement) {
        if (Double.isNaN(measurement.allocated())) {
            return null;
        }
        return BigDecimal.valueOf(measurement.allocated()).setScale(2, RoundingMode.HALF_UP);
    }
}
