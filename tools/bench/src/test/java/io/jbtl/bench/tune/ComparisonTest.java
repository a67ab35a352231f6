package io.jbtl.bench.tune;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ComparisonTest {
    private static Comparison of(double noise, double... ratios) {
        return new Comparison(DoubleStream.of(ratios)
                .mapToObj(ratio -> new Comparison.Result(1, ratio, ratio - noise, ratio, ratio + noise))
                .toList());
    }

    @Test
    void aGainMustBeBeyondTheNoiseAndShowTwiceInTheSameTest() {
        Comparison gain = of(0.02, 0.8, 1);
        assertThat(Comparison.showGain(gain, gain, false)).isTrue();
        assertThat(Comparison.showGain(gain, of(0.3, 0.8, 1), false)).isFalse();
        assertThat(Comparison.showGain(gain, of(0.02, 1, 0.8), false)).isFalse();
    }

    @Test
    void equalSidesThatDifferWidelyEitherWayAreNoisy() {
        assertThat(of(0.02, 0.9, 1.1).isNoisy()).isFalse();
        assertThat(of(0.02, 0.5, 1).isNoisy()).isTrue();
        assertThat(of(0.02, 1, 2).isNoisy()).isTrue();
    }

    @Test
    void onlyAReturnToTheDefaultsMayCostSomething() {
        Comparison trade = of(0.02, 0.5, 1.2);
        assertThat(Comparison.showGain(trade, trade, false)).isFalse();
        assertThat(Comparison.showGain(trade, trade, true)).isTrue();
        Comparison badTrade = of(0.02, 0.8, 2);
        assertThat(Comparison.showGain(badTrade, badTrade, true)).isFalse();
    }
}
