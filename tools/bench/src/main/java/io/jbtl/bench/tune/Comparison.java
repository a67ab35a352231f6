package io.jbtl.bench.tune;

import io.jbtl.bench.harness.Figures;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** How other values have done beside the present ones, in each of a subject's tests. The decisions are pure functions of it. */
record Comparison(List<Result> results) implements Serializable {
    /**
     * One test, over alternating pairs of turns.
     *
     * @param before the median microseconds with the present values
     * @param after those with the others
     * @param ratio the median of the pairs' ratios, between their quartiles {@code low} and {@code high}
     */
    record Result(double before, double after, double low, double ratio, double high) implements Serializable {
        boolean isFaster() {
            return ratio < 0.9 && high < 0.97;
        }

        /** A loss counts sooner than a gain. */
        boolean isSlower() {
            return ratio > 1.04 && low > 1;
        }
    }

    static Comparison of(List<Figures> before, List<Figures> after) {
        List<Result> results = new ArrayList<>();
        for (int test = 0; test < before.size(); test++) {
            Figures ratios = after.get(test).over(before.get(test));
            results.add(new Result(
                    before.get(test).median(),
                    after.get(test).median(),
                    ratios.quantile(0.25),
                    ratios.median(),
                    ratios.quantile(0.75)));
        }
        return new Comparison(results);
    }

    /**
     * Returns whether both measurements find the same test faster, and neither finds any slower. A return to the defaults may be slower in some tests, if the
     * product of all ratios is below 1, since any value is good for something.
     */
    static boolean showGain(Comparison first, Comparison second, boolean toDefaults) {
        return IntStream.range(0, first.results.size())
                        .anyMatch(test -> first.results.get(test).isFaster()
                                && second.results.get(test).isFaster())
                && first.isTolerable(toDefaults)
                && second.isTolerable(toDefaults);
    }

    private boolean isTolerable(boolean toDefaults) {
        return results.stream().mapToDouble(result -> Math.log(result.ratio)).sum() < 0
                && (toDefaults || results.stream().noneMatch(Result::isSlower));
    }

    /** For two sides with the same values, returns whether they differ by far more than a gain needs to. */
    boolean isNoisy() {
        return results.stream().anyMatch(result -> Math.abs(Math.log(result.ratio)) > Math.log(1.3));
    }

    /** Names the tests with the least and the greatest ratio. */
    String describe(List<Subject.Test> tests) {
        int best = 0;
        int worst = 0;
        for (int test = 0; test < results.size(); test++) {
            best = results.get(test).ratio < results.get(best).ratio ? test : best;
            worst = results.get(test).ratio > results.get(worst).ratio ? test : worst;
        }
        return "time %+.0f%% at best (%s), %+.0f%% at worst (%s)"
                .formatted(
                        100 * (results.get(best).ratio - 1),
                        tests.get(best),
                        100 * (results.get(worst).ratio - 1),
                        tests.get(worst));
    }
}
