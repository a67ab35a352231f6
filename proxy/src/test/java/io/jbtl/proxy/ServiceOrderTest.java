package io.jbtl.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.proxy.internal.ProxySettings;
import io.jbtl.proxy.progress.PriorityOrder;
import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.proxy.progress.ProxyTask;
import io.jbtl.proxy.progress.ProxyThread;
import io.jbtl.proxy.receive.ReceiveQueue;
import io.jbtl.spi.Endpoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ServiceOrderTest {
    @Test
    void readersTakeHigherLevelsFirstAndStarveNone() throws Exception {
        ReceiveQueue<Integer> queue = new ReceiveQueue<>(() -> null);
        for (int level : new int[] {31, 16, Endpoint.NO_LEVEL, 15, 0}) {
            for (int i = 0; i < 200; i++) {
                queue.add(level, PriorityOrder.of(level));
            }
        }
        List<Integer> taken = new ArrayList<>();
        for (int i = 0; i < 10 * ReceiveQueue.FAIR_SHARE; i++) {
            taken.add(queue.take(0));
        }
        assertThat(taken.stream().distinct()).containsExactly(0, 15, Endpoint.NO_LEVEL, 16, 31);
        assertThat(Collections.frequency(taken, 0)).isEqualTo(72);
    }

    @Test
    void aThreadGivesHigherLevelsTheFirstAndLargerTurnAndStarvesNone() throws Exception {
        record Served(int level, long budget) {}
        List<Served> turns = new ArrayList<>();
        CompletableFuture<Void> done = new CompletableFuture<>();
        try (Proxies job = new Proxies(1, it -> it)) {
            ProxyState hub =
                    new ProxyState(job.btl(0), ProxySettings.read(job.btl(0).params(), 1, 1), 0);
            for (int level : new int[] {31, 0}) {
                hub.thread(0).schedule(new ProxyTask() {
                    private int left = level == 0 ? 2 : 3;

                    @Override
                    public int urgency() {
                        return PriorityOrder.of(level);
                    }

                    @Override
                    public Turn serve(ProxyThread thread, long budget) {
                        turns.add(new Served(level, budget));
                        if (turns.size() == 5) {
                            done.complete(null);
                        }
                        return --left == 0 ? Turn.DONE : Turn.BUSY;
                    }
                });
            }
            hub.thread(0).start();
            done.get();
            hub.thread(0).stop();
            Proxies.await(() -> !hub.thread(0).isAlive());
        }
        assertThat(turns).extracting(Served::level).containsExactly(0, 31, 0, 31, 31);
        assertThat(turns.get(1).budget()).isPositive().isLessThan(turns.get(0).budget());
        assertThat(turns.get(4).budget()).isEqualTo(turns.get(0).budget());
    }
}
