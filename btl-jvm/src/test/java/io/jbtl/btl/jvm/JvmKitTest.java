package io.jbtl.btl.jvm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Route;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.ProviderFactory;
import io.jbtl.tck.ProviderKit;
import io.jbtl.tck.Ranks;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Every rule of the SPI, with the usual rings and with the smallest. */
class JvmKitTest {
    record Factory(String ringSize) implements ProviderFactory {
        @Override
        public LocalJob job(int ranks) {
            return LocalJob.of(ranks)
                    .component(new JvmComponent())
                    .timeout(Duration.ofSeconds(30))
                    .set("btl_jvm_ring_size", ringSize);
        }

        @Override
        public String contextCountParameter() {
            return "btl_jvm_num_contexts";
        }

        @Override
        public boolean isUnderTest(Route route) {
            return route.domain().equals("jvm");
        }
    }

    @TestFactory
    Stream<DynamicTest> usualRings() {
        return new ProviderKit(new Factory("256k")) {}.rules();
    }

    @TestFactory
    Stream<DynamicTest> smallestRings() {
        return new ProviderKit(new Factory("1k")) {}.rules();
    }

    @Test
    void aPeerGetsTheVeryObjectThatAContextShares() {
        try (Ranks ranks = new Factory("1k").job(2).open()) {
            Endpoint toOne = ranks.get(0).context(0).endpoint(1);
            assertThat(toOne.sharedByPeer()).isNull();

            long[] table = {42};
            ranks.get(1).context(0).share(table);
            assertThat(toOne.sharedByPeer()).isSameAs(table);
            assertThatThrownBy(() -> ranks.get(1).context(0).share("another")).hasMessageContaining("already");
        }
    }
}
