package io.jbtl.btl.nio;

import io.jbtl.spi.Route;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.ProviderFactory;
import io.jbtl.tck.ProviderKit;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Every rule of the SPI on every path. Those about peers that die need real processes, and are in the integration tests. */
class NioKitTest {
    record Factory(String module, boolean tls, String device) implements ProviderFactory {
        @Override
        public LocalJob job(int ranks) {
            return LocalJob.of(ranks)
                    .component(new NioComponent())
                    .timeout(Duration.ofSeconds(30))
                    .set("btl_nio_modules", module)
                    .set("btl_nio_tcp_tls", tls)
                    .set("btl_nio_tcp_devices", device);
        }

        @Override
        public String contextCountParameter() {
            return "btl_nio_num_contexts";
        }

        @Override
        public boolean isUnderTest(Route route) {
            return route.transport().equals(tls ? "tls" : module) && route.ring() == module.equals("sm");
        }
    }

    @TestFactory
    Stream<DynamicTest> sharedMemory() {
        return new ProviderKit(new Factory("sm", false, "127.0.0.0/8")) {}.rules();
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> tcp() {
        return new ProviderKit(new Factory("tcp", false, "127.0.0.0/8")) {}.rules();
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> tls() {
        return new ProviderKit(new Factory("tcp", true, "127.0.0.0/8")) {}.rules();
    }
}
