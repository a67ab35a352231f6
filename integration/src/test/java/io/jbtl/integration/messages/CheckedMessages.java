package io.jbtl.integration.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.SplittableRandom;

/**
 * One context's numbered messages. Each has bytes that depend on its sender and number, and the receiver checks the
 * order, the length and every byte. Sending and receiving allocate nothing.
 */
final class CheckedMessages {
    enum Form {
        ARRAY,
        SEGMENT,
        CLAIM,
        WITH_COMPLETION,
        FROM_REGION;

        int limit(Endpoint peer) {
            return completes() ? peer.maxSendSize() : peer.eagerLimit();
        }

        boolean completes() {
            return this == WITH_COMPLETION || this == FROM_REGION;
        }
    }

    static final Form[] FORMS = Form.values();

    private static final int DATA = 1;
    private static final int END = 2;
    private static final int OFFSETS = 4099;
    private static final int MAX_LENGTH = 128 << 10;
    private static final byte[] POOL = new byte[OFFSETS + MAX_LENGTH];
    private static final MemorySegment POOL_SEGMENT = MemorySegment.ofArray(POOL);

    static {
        new SplittableRandom(1).nextBytes(POOL);
    }

    private static final class Counts {
        int sent;
        int received;
    }

    final Context context;
    long received;

    private final int rank;
    private final IdentityHashMap<Endpoint, Counts> counts = new IdentityHashMap<>();
    private final byte[] inbox = new byte[MAX_LENGTH];
    private Region region;
    private int uncompleted;
    private int ended;
    private final Completion completion = error -> {
        if (error != null) {
            throw error;
        }
        uncompleted--;
    };

    CheckedMessages(Btl btl) {
        this(btl, 0);
    }

    CheckedMessages(Btl btl, int index) {
        rank = btl.rank();
        context = btl.context(index);
        context.onReceive(DATA, this::check);
        context.onReceive(END, fragment -> {
            assertThat(fragment.header()).as("messages sent").isEqualTo(counts(fragment.endpoint()).received);
            ended++;
        });
    }

    /** The endpoint to the next rank. */
    static Endpoint next(Btl btl) {
        return btl.context(0).endpoint((btl.rank() + 1) % btl.size());
    }

    static long counter(Btl btl, Endpoint peer, String name) {
        return btl.counters().get(peer.route().domain()).get(name);
    }

    void send(Endpoint peer, Form form, int length) {
        while (!trySend(peer, form, length)) {
            context.progressOrIdle();
        }
    }

    /** Mostly small messages, among which come some of any size, in any form. */
    void sendAny(Endpoint peer, SplittableRandom random) {
        Form form = FORMS[random.nextInt(FORMS.length)];
        int most = random.nextInt(8) == 0 ? form.limit(peer) : Math.min(300, form.limit(peer));
        send(peer, form, random.nextInt(most + 1));
    }

    boolean trySend(Endpoint peer, Form form, int length) {
        Counts count = counts(peer);
        long header = (long) count.sent << 32 | length;
        int at = offset(rank, count.sent);
        boolean accepted = switch (form) {
            case ARRAY -> !peer.trySend(DATA, header, POOL, at, length).shouldRetry();
            case SEGMENT ->
                !peer.trySend(DATA, header, POOL_SEGMENT, at, length).shouldRetry();
            case CLAIM -> fill(peer.tryClaim(DATA, header, length), at, length);
            case WITH_COMPLETION ->
                !peer.trySend(DATA, header, POOL_SEGMENT, at, length, completion)
                        .shouldRetry();
            case FROM_REGION ->
                !peer.trySend(DATA, header, region(), at, length, completion).shouldRetry();
        };
        if (accepted) {
            count.sent++;
            uncompleted += form.completes() ? 1 : 0;
        }
        return accepted;
    }

    private static boolean fill(Claim claim, int at, int length) {
        if (claim != null) {
            claim.putArray(0, POOL, at, length).commit();
        }
        return claim != null;
    }

    private Region region() {
        if (region == null) {
            region = context.allocate(POOL.length);
            region.segment().copyFrom(POOL_SEGMENT);
        }
        return region;
    }

    private void check(Fragment fragment) {
        int number = counts(fragment.endpoint()).received++;
        int length = fragment.length();
        if (fragment.header() != ((long) number << 32 | length)) {
            throw new AssertionError("message %d of %d bytes came as number %d of %d bytes"
                    .formatted(fragment.header() >> 32, (int) fragment.header(), number, length));
        }
        fragment.getArray(0, inbox, 0, length);
        int at = offset(fragment.source(), number);
        int wrong = Arrays.mismatch(inbox, 0, length, POOL, at, at + length);
        if (wrong >= 0) {
            throw new AssertionError("message " + number + " of " + length + " bytes is wrong at byte " + wrong);
        }
        received++;
    }

    private static int offset(int source, int number) {
        return (int) ((source * 1009L + number * 31L) % OFFSETS);
    }

    private Counts counts(Endpoint peer) {
        return counts.computeIfAbsent(peer, _ -> new Counts());
    }

    /** Two ranks talk until they are connected and, if the transport has rings, on them. */
    void settle(Endpoint peer, ForcedTransport transport) {
        for (int i = 0; i < 100; i++) {
            send(peer, FORMS[i % FORMS.length], 8);
        }
        RankSupport.await(context, "a ring", () -> peer.route().ring() == transport.hasRings());
        finish(peer);
        transport.assertCarried(peer.route());
    }

    /** Tells the peer how many messages it should have had. */
    void end(Endpoint peer) {
        peer.send(END, counts(peer).sent, POOL, 0, 0);
    }

    /** Waits until this many senders have ended, and every completion has fired. */
    void awaitEnds(int senders) {
        RankSupport.await(context, "the end of " + senders + " streams", () -> ended >= senders);
        RankSupport.await(context, "completions", () -> uncompleted <= 0);
        assertThat(uncompleted).isZero();
        ended -= senders;
    }

    /** Ends a case in which each rank sends to one rank and hears from one. */
    void finish(Endpoint peer) {
        end(peer);
        awaitEnds(1);
        RankSupport.barrier(context);
    }
}
