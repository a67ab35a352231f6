package io.jbtl.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.params.ParamException;
import io.jbtl.params.Params;
import io.jbtl.proxy.internal.ProxySettings;
import java.util.List;
import org.junit.jupiter.api.Test;

class SettingsTest {
    private static Params.Builder params() {
        return Params.builder().isolated();
    }

    @Test
    void eachThreadNeedsAContextAndARing() {
        Params five = params().set("proxy_threads", 5).set("proxy_channels", 2).build();
        assertThatThrownBy(() -> ProxySettings.read(five, 4, 8))
                .isInstanceOf(ParamException.class)
                .hasMessageContainingAll("proxy_threads=5", "btl_uct_num_contexts_per_module");
        assertThatThrownBy(() -> ProxySettings.read(five, 8, 2))
                .isInstanceOf(ParamException.class)
                .hasMessageContainingAll("proxy_channels=2", "make 4");
        assertThat(ProxySettings.read(five, 5, 3).threads()).isEqualTo(5);
    }

    @Test
    void onlyMoreSpinningThreadsThanCoresWarn() {
        ProxySettings spinning = ProxySettings.read(
                params().set("proxy_threads", 2).set("proxy_spin", true).build(), 2, 2);
        assertThat(spinning.crowding(2, 3)).get().asString().contains("4 spinning", "3 cores");
        assertThat(spinning.crowding(2, 4)).isEmpty();
        assertThat(ProxySettings.read(params().build(), 2, 2).crowding(64, 1)).isEmpty();
    }

    @Test
    void aBadValueIsRefusedWhenTheSourcesAreRead() {
        assertThatThrownBy(params().set("proxy_ring_depth", 0)::build).hasMessageContaining("proxy_ring_depth");
    }

    @Test
    void threadsRunOnlyBetweenStartAndCloseAndALayerTakesOneProxy() {
        try (Proxies job = new Proxies(1, it -> it.set("proxy_threads", 2))) {
            assertThat(proxyThreads()).isEmpty();
            Proxy proxy = job.get(0);
            assertThat(proxyThreads()).containsExactlyInAnyOrder("jbtl-proxy-0.0", "jbtl-proxy-0.1");
            proxy.close();
            assertThat(proxyThreads()).isEmpty();
            assertThatThrownBy(() -> Proxy.start(job.btl(0))).hasMessageContaining("one proxy");
        }
    }

    private static List<String> proxyThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("jbtl-proxy-"))
                .toList();
    }
}
