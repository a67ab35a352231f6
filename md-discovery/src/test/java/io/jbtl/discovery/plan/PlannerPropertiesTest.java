package io.jbtl.discovery.plan;

import static io.jbtl.discovery.params.UctParams.HEADER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.discovery.inventory.IfaceInfo;
import io.jbtl.discovery.inventory.IfaceInfo.Atomics;
import io.jbtl.discovery.inventory.IfaceInfo.Capability;
import io.jbtl.discovery.inventory.IfaceInfo.Sizes;
import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.params.AtomicFlag;
import io.jbtl.discovery.params.BtlFlag;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;

class PlannerPropertiesTest {
    @Property(seed = "7", tries = 250)
    void noResultExceedsWhatUctReportedOrTheUserAskedFor(
            @ForAll("cards") MdInfo card, @ForAll("tunings") Map<String, String> tuning) {
        Params params = params(tuning);
        Plan plan = Planner.plan(SampleInventories.with(card), params, false);
        Statistics.collect(
                plan.modules().stream().anyMatch(module -> module.md().equals(card)));
        Statistics.coverage(coverage -> coverage.check(true).percentage(percent -> percent > 25));

        for (ModulePlan module : plan.modules()) {
            assertThat(module.rndvEagerLimit()).isBetween(0, module.eagerLimit());
            assertThat(module.eagerLimit()).isBetween(32, module.maxSendSize());
            for (TlPlan.Device device : module.am().devices()) {
                Sizes am = device.iface().am();
                assertThat((long) module.eagerLimit()).isLessThanOrEqualTo(am.maxBcopy() - HEADER_BYTES);
                assertThat((long) module.maxSendSize())
                        .isLessThanOrEqualTo(Math.max(am.maxBcopy(), am.maxZcopy()) - HEADER_BYTES);
                assertThat(device.iface().has(Capability.CONNECT_TO_IFACE)
                                || module.am().connectsToEndpoint())
                        .isTrue();
            }
            checkOneSided(module.rdma());
            assertThat(module.needsConnection() && plan.connections().isEmpty()).isFalse();
        }
        plan.lanes().forEach(lane -> checkOneSided(lane.rdma()));
        for (Setting setting : params.settings()) {
            if (setting.asked() != null && setting.name().matches(".*(limit|size)")) {
                long asked = Long.parseLong(setting.asked().value());
                long value = Long.parseLong(setting.value());
                assertThat(value).isLessThanOrEqualTo(asked);
                assertThat(setting.clampedBy() != null).isEqualTo(value < asked);
            }
        }
        assertThat(plan.verdicts())
                .hasSize(6)
                .allSatisfy(verdict -> assertThat(verdict.reason()).isNotBlank());
    }

    private static void checkOneSided(RdmaPlan rdma) {
        assertThat(List.of(rdma.putLimit(), rdma.getLimit())).allMatch(limit -> limit > 0);
        if (rdma.transport() == null) {
            assertThat(rdma.flags()).doesNotContain(BtlFlag.PUT, BtlFlag.GET, BtlFlag.ATOMICS);
            return;
        }
        for (TlPlan.Device device : rdma.transport().devices()) {
            IfaceInfo iface = device.iface();
            assertThat(rdma.has(BtlFlag.PUT) && rdma.putLimit() > iface.put().largest())
                    .isFalse();
            assertThat(rdma.has(BtlFlag.GET) && rdma.getLimit() > iface.get().largest())
                    .isFalse();
            for (AtomicFlag operation : AtomicFlag.values()) {
                assertThat(rdma.isNative(operation, 4, true)
                                && !iface.atomics32().fetching().contains(operation))
                        .isFalse();
            }
        }
    }

    @Property(seed = "8", tries = 60)
    void theEffectiveValuesGiveTheSamePlanAgain(
            @ForAll("cards") MdInfo card, @ForAll("tunings") Map<String, String> tuning) {
        Params params = params(tuning);
        Plan plan = Planner.plan(SampleInventories.with(card), params, false);
        Params.Builder again = Params.builder().isolated();
        params.settings().forEach(setting -> again.set(setting.name(), setting.value()));
        Plan second = Planner.plan(SampleInventories.with(card), again.build(), false);
        assertThat(second.modules()).isEqualTo(plan.modules());
        assertThat(second.lanes()).isEqualTo(plan.lanes());
    }

    private static Params params(Map<String, String> tuning) {
        Params.Builder builder = Params.builder().isolated();
        tuning.forEach(builder::set);
        return builder.build();
    }

    @Provide
    Arbitrary<MdInfo> cards() {
        Arbitrary<Long> size =
                Arbitraries.of(0L, 0L, 1L, 23L, 55L, 56L, 1016L, 8255L, 1L << 32, SampleInventories.UNLIMITED);
        Arbitrary<Sizes> sizes = Combinators.combine(size, size, size).as(Sizes::new);
        Arbitrary<Set<AtomicFlag>> operations =
                Arbitraries.of(AtomicFlag.ADD, AtomicFlag.XOR, AtomicFlag.SWAP).set();
        Arbitrary<Atomics> atomics = Combinators.combine(operations, operations).as(Atomics::new);
        Arbitrary<IfaceInfo> ifaces = Combinators.combine(
                        sizes,
                        sizes,
                        sizes,
                        atomics,
                        atomics,
                        Arbitraries.of(Capability.class).set(),
                        size)
                .as((am, put, get, narrow, wide, can, speed) ->
                        new IfaceInfo(am, put, get, narrow, wide, can, speed, speed, 0));
        return ifaces.list().ofMinSize(1).ofMaxSize(4).map(list -> {
            List<TlInfo> transports = new ArrayList<>();
            list.forEach(iface -> transports.add(SampleInventories.port(
                    transports.size() < 2 ? "rc_verbs" : "ud_verbs", "p" + transports.size(), iface)));
            return SampleInventories.card("card0", transports.toArray(TlInfo[]::new));
        });
    }

    @Provide
    Arbitrary<Map<String, String>> tunings() {
        Arbitrary<String> scope = Arbitraries.of("btl_uct_", "btl_uct_card0_");
        Arbitrary<Map.Entry<String, String>> limits = Combinators.combine(
                        scope,
                        Arbitraries.of("eager_limit", "rndv_eager_limit", "max_send_size", "put_limit", "get_limit"),
                        Arbitraries.of(32L, 33L, 992L, 993L, 8231L, 8232L, 1L << 31, Long.MAX_VALUE))
                .as((prefix, name, value) -> Map.entry(prefix + name, value.toString()));
        Arbitrary<Map.Entry<String, String>> others = Arbitraries.of(
                Map.entry("btl_uct_flags", "^put,atomics"),
                Map.entry("btl_uct_card0_flags", "put,get,atomics"),
                Map.entry("btl_uct_card0_flags", "0xffffff"),
                Map.entry("btl_uct_connect_mode", "endpoint"),
                Map.entry("btl_uct_connection_domains", "card0"),
                Map.entry("btl_uct_transports", "ud_verbs,any"));
        return Arbitraries.oneOf(limits, others)
                .list()
                .ofMaxSize(5)
                .uniqueElements(Map.Entry::getKey)
                .map(entries -> entries.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
