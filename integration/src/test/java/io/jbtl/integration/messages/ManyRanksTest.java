package io.jbtl.integration.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.harness.UcxVersion;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** More ranks, and more contexts, than there are cores or rings. */
class ManyRanksTest {
    private static final int MAX_RINGS = 2;
    private static final int ROUNDS = 60;

    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> eightRanks() {
        return new CaseMatrix(8)
                .add(
                        "all-to-all",
                        List.of(ForcedTransport.POSIX_RINGS, ForcedTransport.TCP_WIRED_BY_POSIX),
                        (btl, _) -> allToAll(btl))
                .add(
                        "more peers than rings",
                        List.of(ForcedTransport.POSIX_RINGS),
                        Map.of("btl_uct_max_rings", MAX_RINGS, "btl_uct_ring_size", 1024),
                        (btl, _) -> {
                            allToAll(btl);
                            long opened = CheckedMessages.counter(btl, CheckedMessages.next(btl), "rings_opened");
                            long retired = CheckedMessages.counter(btl, CheckedMessages.next(btl), "rings_retired");
                            assertThat(opened).isPositive();
                            assertThat(opened - retired).isLessThanOrEqualTo(MAX_RINGS);
                        })
                .tests(UcxVersion.RECENT);
    }

    @TestFactory
    Stream<DynamicTest> unequalContextCounts() {
        CaseMatrix matrix = new CaseMatrix(3);
        for (ForcedTransport transport :
                List.of(ForcedTransport.POSIX_RINGS, ForcedTransport.TCP, ForcedTransport.TCP_WIRED_BY_TCP)) {
            matrix.addUnopened("all connect at once over " + transport, params -> allContexts(params, transport));
        }
        return matrix.tests(UcxVersion.SYSTEM);
    }

    private static void allToAll(Btl btl) {
        CheckedMessages mail = new CheckedMessages(btl);
        sendToAll(btl, mail);
        mail.awaitEnds(btl.size());
        assertThat(mail.received).isEqualTo((long) ROUNDS * btl.size());
        RankSupport.barrier(mail.context);
    }

    private static void sendToAll(Btl btl, CheckedMessages mail) {
        SplittableRandom random = new SplittableRandom(btl.rank());
        for (int round = 0; round < ROUNDS; round++) {
            for (int rank = 0; rank < btl.size(); rank++) {
                mail.sendAny(mail.context.endpoint(rank), random);
            }
        }
        for (int rank = 0; rank < btl.size(); rank++) {
            mail.end(mail.context.endpoint(rank));
        }
    }

    private static int contextsOf(int rank) {
        return 1 << rank;
    }

    private static void allContexts(Params.Builder params, ForcedTransport transport) throws Exception {
        transport.params().forEach(params::set);
        params.set("btl_uct_num_contexts_per_module", contextsOf(RankSupport.rank()));
        try (Btl btl = Btl.builder().params(params.build()).open();
                ExecutorService threads = Executors.newCachedThreadPool()) {
            assertThat(btl.contextCount()).isEqualTo(contextsOf(btl.rank()));
            List<Callable<Context>> tasks = new ArrayList<>();
            IntStream.range(0, btl.contextCount()).forEach(index -> tasks.add(() -> oneContext(btl, index)));
            List<Context> contexts = new ArrayList<>();
            for (Future<Context> task : threads.invokeAll(tasks)) {
                contexts.add(task.get());
            }
            RankSupport.barrier(contexts.toArray(Context[]::new));
        }
    }

    private static Context oneContext(Btl btl, int index) {
        long senders = IntStream.range(0, btl.size())
                .flatMap(rank -> IntStream.range(0, contextsOf(rank)))
                .filter(theirs -> theirs % btl.contextCount() == index)
                .count();
        CheckedMessages mail = new CheckedMessages(btl, index);
        sendToAll(btl, mail);
        mail.awaitEnds((int) senders);
        assertThat(mail.received).isEqualTo(ROUNDS * senders);
        return mail.context;
    }
}
