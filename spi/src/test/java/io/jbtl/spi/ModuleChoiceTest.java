package io.jbtl.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.StubComponent.StubModule;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ModuleChoiceTest {
    private final StubBootstrap job = new StubBootstrap();

    private static String domainOf(Btl btl, int rank) {
        return btl.context(0).endpoint(rank).route().domain();
    }

    @Test
    void exclusivityDecidesThenLatencyThenBandwidth() {
        var first = new StubComponent(
                "first",
                new StubModule("shy", 1, 0.1, 9000, _ -> true),
                new StubModule("wide", 5, 1, 200, rank -> rank <= 1),
                new StubModule("slow", 5, 2, 9000, rank -> rank <= 3));
        var second = new StubComponent(
                "second",
                new StubModule("narrow", 5, 1, 100, rank -> rank <= 2),
                new StubModule("exclusive", 6, 50, 1, rank -> rank == 0));
        try (Btl btl = job.open(first, second)) {
            assertThat(IntStream.range(0, 5).mapToObj(rank -> domainOf(btl, rank)))
                    .containsExactly("exclusive", "wide", "narrow", "slow", "shy");
            assertThat(btl.counters().keySet()).containsExactly("exclusive", "wide", "narrow", "slow", "shy");
        }
    }

    @Test
    void anUnreachablePeerGetsEveryReason() {
        var near = new StubComponent("near", new StubModule("a", 1, r -> r < 2), new StubModule("b", 2, r -> r < 2));
        var broken = StubComponent.reachingAll("broken");
        broken.failingCall = "discover";
        job.params.set("btl", "^unwanted");
        try (Btl btl = job.open(near, broken, StubComponent.reachingAll("unwanted"))) {
            assertThatThrownBy(() -> domainOf(btl, 7))
                    .isInstanceOf(BtlException.class)
                    .hasMessageContainingAll(
                            "rank 7",
                            "a: no cable from a",
                            "b: no cable from b",
                            "broken: discover of broken broke",
                            "unwanted: the parameter btl");
            assertThat(domainOf(btl, 1)).isEqualTo("b");
        }
    }

    @Test
    void withNoUsableComponentOpeningSaysWhy() {
        var broken = StubComponent.reachingAll("broken");
        broken.failingCall = "discover";
        assertThatThrownBy(() -> job.open(broken)).hasMessageContaining("discover of broken broke");
        assertThatThrownBy(job::open).hasMessageContaining("jbtl-btl-uct");
    }

    @Test
    void aListOfOpenMpisComponentsIsPassedOver() {
        job.params.set("btl", "self,vader,tcp");
        try (Btl btl = job.open(StubComponent.reachingAll("ours"))) {
            assertThat(domainOf(btl, 1)).isEqualTo("ours");
        }
    }

    @Test
    void aPeerIsConnectedOnceAndOnlyOnFirstUse() {
        var stub = StubComponent.reachingAll("stub");
        try (Btl btl = job.open(stub)) {
            Context context = btl.context(0);
            assertThat(context.endpoint(9)).isSameAs(context.endpoint(9));
        }
        assertThat(String.join(", ", stub.calls))
                .isEqualTo("discover, init, address, start, openWorker, connect 9, beginClose, closeWorker, close");
    }

    @Test
    void anOpeningThatFailsClosesEveryProvider() {
        for (String call : new String[] {"init", "address", "start"}) {
            var sound = StubComponent.reachingAll("sound");
            var broken = StubComponent.reachingAll("broken");
            broken.failingCall = call;
            assertThatThrownBy(() -> job.open(sound, broken)).hasMessage(call + " of broken broke");
            assertThat(sound.calls).containsOnlyOnce("close");
            assertThat(broken.calls).containsOnlyOnce("close");
        }
    }

    @Test
    void aDamagedModexNamesItsRankAndSparesTheOthers() {
        job.published.put(3, new byte[40]);
        try (Btl btl = job.open(StubComponent.reachingAll("stub"))) {
            assertThatThrownBy(() -> domainOf(btl, 3)).hasMessageContaining("the modex of rank 3 is damaged");
            assertThat(domainOf(btl, 4)).isEqualTo("stub");
        }
    }
}
