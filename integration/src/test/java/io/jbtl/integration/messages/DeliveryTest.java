package io.jbtl.integration.messages;

import static io.jbtl.integration.harness.ForcedTransport.POSIX_RINGS;
import static io.jbtl.integration.harness.ForcedTransport.SYSV_RINGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.messages.CheckedMessages.Form;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Between two processes, every byte arrives once and in order. */
class DeliveryTest {
    private static final List<ForcedTransport> RINGS = List.of(POSIX_RINGS, SYSV_RINGS);
    private static final int RING_THRESHOLD = 500;

    /** More than any queue between two ranks holds, a tcp socket's included. */
    private static final long UNBOUNDED_BYTES = 256 << 20;

    @TestFactory
    Stream<DynamicTest> delivers() {
        return new CaseMatrix(2)
                .add("each form and size at the limits", ForcedTransport.ALL, DeliveryTest::atTheLimits)
                .add(
                        "each form and size at lowered limits",
                        ForcedTransport.MAIN,
                        Map.of(
                                "btl_nio_sm_max_send_size",
                                1000,
                                "btl_nio_tcp_max_send_size",
                                1000,
                                "btl_nio_sm_eager_limit",
                                32,
                                "btl_nio_tcp_eager_limit",
                                32,
                                "btl_uct_eager_limit",
                                32,
                                "btl_uct_max_send_size",
                                1000),
                        (btl, transport) -> {
                            assertThat(CheckedMessages.next(btl).eagerLimit()).isEqualTo(32);
                            assertThat(CheckedMessages.next(btl).maxSendSize()).isEqualTo(1000);
                            atTheLimits(btl, transport);
                        })
                .add("back-pressure", ForcedTransport.ALL, DeliveryTest::backPressure)
                .add("tiny rings", RINGS, Map.of("btl_uct_ring_size", 256), DeliveryTest::mixed)
                .add("rings smaller than a message", RINGS, Map.of("btl_uct_ring_size", 4096), DeliveryTest::mixed)
                .add(
                        "tiny rings under back-pressure",
                        RINGS,
                        Map.of("btl_uct_ring_size", 256),
                        DeliveryTest::backPressure)
                .add(
                        "the move onto a ring",
                        RINGS,
                        Map.of("btl_uct_ring_threshold", RING_THRESHOLD),
                        (btl, _) -> ontoARing(btl))
                .add("a rank reaches itself", ForcedTransport.MAIN, (btl, _) -> toItself(btl))
                .addUnopened("one rank has no rings", DeliveryTest::ringsOnOneSide)
                .tests();
    }

    private static void atTheLimits(Btl btl, ForcedTransport transport) {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint peer = CheckedMessages.next(btl);
        sendAtTheLimits(mail, peer);
        mail.settle(peer, transport);
        sendAtTheLimits(mail, peer);
        mail.finish(peer);
    }

    /** UCT's own limit on short messages lies below 140 bytes on shared memory, and near the eager limit on tcp. */
    private static void sendAtTheLimits(CheckedMessages mail, Endpoint peer) {
        int[] sizes = IntStream.concat(
                        IntStream.range(0, 140),
                        IntStream.of(peer.eagerLimit() / 2, peer.eagerLimit(), peer.maxSendSize())
                                .flatMap(limit -> IntStream.rangeClosed(Math.max(0, limit - 9), limit + 9)))
                .toArray();
        for (int size : sizes) {
            for (Form form : CheckedMessages.FORMS) {
                if (size <= form.limit(peer)) {
                    mail.send(peer, form, size);
                } else {
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> mail.trySend(peer, form, size))
                            .withMessageContaining(form.completes() ? "max_send_size" : "eager_limit")
                            .withMessageContaining(" " + form.limit(peer));
                }
            }
        }
    }

    /** Rank 1 makes no progress while rank 0 fills the way to it. */
    private static void backPressure(Btl btl, ForcedTransport transport) {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint peer = CheckedMessages.next(btl);
        for (int size : new int[] {40, peer.eagerLimit()}) {
            mail.settle(peer, transport);
            RankSupport.barrier();
            if (btl.rank() == 0) {
                fill(mail, peer, size);
            }
            RankSupport.barrier();
            mail.finish(peer);
        }
    }

    private static void fill(CheckedMessages mail, Endpoint peer, int size) {
        long accepted = 0;
        for (int refusals = 0; refusals < 20 * CheckedMessages.FORMS.length; ) {
            if (mail.trySend(
                    peer, CheckedMessages.FORMS[(int) ((accepted + refusals) % CheckedMessages.FORMS.length)], size)) {
                accepted++;
                refusals = 0;
            } else {
                refusals++;
                mail.context.progress();
            }
            if (accepted * size > UNBOUNDED_BYTES) {
                throw new AssertionError("no back-pressure after " + accepted + " messages");
            }
        }
        assertThat(accepted).isPositive();
    }

    private static void mixed(Btl btl, ForcedTransport transport) {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint peer = CheckedMessages.next(btl);
        SplittableRandom random = new SplittableRandom(btl.rank());
        mail.settle(peer, transport);
        for (int i = 0; i < 2000; i++) {
            mail.sendAny(peer, random);
        }
        mail.finish(peer);
    }

    /** The stream never pauses, so the ring opens while earlier messages are still in UCT's queue. */
    private static void ontoARing(Btl btl) {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint peer = CheckedMessages.next(btl);
        SplittableRandom random = new SplittableRandom(btl.rank());
        int beforeRing = 0;
        for (int onRing = 0; onRing < RING_THRESHOLD; ) {
            mail.sendAny(peer, random);
            if (peer.route().ring()) {
                onRing++;
            } else {
                assertThat(++beforeRing).as("messages before a ring").isLessThan(100 * RING_THRESHOLD);
                // The offer takes time rather than messages, and a busy machine may need a lot of it.
                if (beforeRing > 10 * RING_THRESHOLD) {
                    mail.context.progress();
                    LockSupport.parkNanos(100_000);
                }
            }
        }
        assertThat(beforeRing).isGreaterThanOrEqualTo(RING_THRESHOLD - 1);
        mail.finish(peer);
    }

    private static void toItself(Btl btl) {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint self = mail.context.endpoint(btl.rank());
        sendAtTheLimits(mail, self);
        mail.finish(self);
    }

    private static void ringsOnOneSide(Params.Builder params) {
        params.set("btl_uct_memory_domains", "posix").set("btl_uct_rings", RankSupport.rank() == 0);
        try (Btl btl = Btl.builder().params(params.build()).open()) {
            mixed(btl, ForcedTransport.POSIX);
        }
    }
}
