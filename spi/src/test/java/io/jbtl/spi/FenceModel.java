package io.jbtl.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * One seeded run of random operations on an endpoint. Each write sets cells of its own to 1, so the memory shows at any
 * moment what has taken effect, and a get shows what had when it did.
 */
final class FenceModel {
    private static final int CELLS = 256;
    private static final int STEPS = 80;

    /** What broke the model. */
    final List<String> violations = new ArrayList<>();

    int failedCompletions;

    private final Random random;
    private final Loopback loopback;
    private final boolean fences;
    private final MemorySegment cells = Arena.ofAuto().allocate(JAVA_LONG, CELLS);
    private final MemorySegment ones = Arena.ofAuto().allocate(JAVA_LONG, 8);
    private final int[] epochOf = new int[CELLS];
    private final boolean[] isMessage = new boolean[CELLS];
    private final List<int[]> firings = new ArrayList<>();
    private final List<RemoteRegion> remotes = new ArrayList<>();
    private Context context;
    private Endpoint endpoint;
    private Region region;
    private Region source;
    private int used;
    private int epoch;
    private int lastMessage = -1;
    private boolean failed;

    FenceModel(long seed, boolean fences) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.loopback = new Loopback(random.nextLong());
        this.fences = fences;
        for (int i = 0; i < 8; i++) {
            ones.setAtIndex(JAVA_LONG, i, 1);
        }
    }

    FenceModel run(boolean peerFails) {
        try (Btl btl = loopback.open(Map.of())) {
            setUp(btl);
            int last = peerFails ? random.nextInt(STEPS) : STEPS;
            for (int step = 0; step < last && used < CELLS - 8; step++) {
                step();
                checkEpochs();
            }
            if (peerFails) {
                failed = true;
                context.declareFailed(0, "the test says so");
            }
            for (int round = 0; round < 100_000 && !isOver(); round++) {
                context.progress();
                checkEpochs();
            }
            assertThat(isOver()).as("everything ends").isTrue();
        }
        assertThat(firings).allMatch(count -> count[0] == 1, "each completion fires once");
        return this;
    }

    private void setUp(Btl btl) {
        context = btl.context(0);
        context.onPeerFailure(_ -> {});
        context.onReceive(0, fragment -> {
            int cell = (int) fragment.header();
            expect(cell > lastMessage, "a message overtook another");
            expect(fragment.getLong(0) == 1, "a message lost its bytes");
            lastMessage = cell;
            cells.setAtIndex(JAVA_LONG, cell, 1);
        });
        loopback.observer = this::checkEpochs;
        endpoint = context.endpoint(0);
        region = context.register(cells.reinterpret(Arena.global(), null), Arena.global());
        source = context.register(ones.reinterpret(Arena.global(), null), Arena.global());
        remotes.add(endpoint.unpack(region.key()));
    }

    private boolean isOver() {
        return firings.stream().allMatch(count -> count[0] > 0)
                && (failed || Arrays.stream(cells.toArray(JAVA_LONG)).sum() == used);
    }

    private void step() {
        RemoteRegion remote = remotes.get(random.nextInt(remotes.size()));
        int count = 1 + random.nextInt(5);
        switch (random.nextInt(20)) {
            case 0 -> accept(remote.tryPut(next(count), ones, 0, 8 * count));
            case 1 -> accept(remote.tryPut(next(count), ones, 0, 8L * count, completion(() -> {})));
            case 2 -> accept(remote.tryPut(next(count), source, 0, 8L * count, completion(() -> {})));
            case 3 -> accept(remote.tryAtomicLong(AtomicOp.ADD, next(1), 1));
            case 4 -> accept(remote.tryAtomicLong(AtomicOp.SWAP, next(1), 1, new Fetch(completion(() -> {}))));
            case 5 -> get(remote);
            case 6, 7 -> send();
            case 8 -> putWithSignal(remote, count);
            case 9 -> flush();
            case 10 -> reattach(remote);
            case 11, 12, 13, 14 -> fence();
            default -> {
                for (int rounds = random.nextInt(30); rounds > 0; rounds--) {
                    context.progress();
                }
            }
        }
    }

    private void fence() {
        epoch++;
        if (fences) {
            endpoint.fence();
        }
    }

    private void reattach(RemoteRegion remote) {
        if (remotes.size() > 2) {
            remotes.remove(remote);
            remote.close();
        }
        remotes.add(endpoint.unpack(region.key()));
    }

    private void putWithSignal(RemoteRegion remote, int count) {
        RemoteRegion signal = remotes.get(random.nextInt(remotes.size()));
        long data = next(count);
        epoch++;
        accept(remote.tryPutWithSignal(data, ones, 0, 8L * count, signal, next(1), 1, completion(() -> {})));
    }

    private void send() {
        int form = random.nextInt(4);
        Completion completion = form < 2 ? null : completion(() -> {});
        Outcome outcome = switch (form) {
            case 0 -> endpoint.trySend(0, used, ones, 0, 8);
            case 1 -> claim();
            case 2 -> endpoint.trySend(0, used, ones, 0, 8, completion);
            default -> endpoint.trySend(0, used, source, 0, 8, completion);
        };
        if (!outcome.shouldRetry()) {
            isMessage[used] = true;
            next(1);
        } else if (completion != null) {
            firings.removeLast();
        }
    }

    private Outcome claim() {
        Claim claim = endpoint.tryClaim(0, used, 8);
        if (claim == null) {
            return Outcome.RETRY;
        }
        claim.putLong(0, 1).commit();
        return Outcome.ACCEPTED;
    }

    private void get(RemoteRegion remote) {
        long[] seen = new long[CELLS];
        int its = epoch;
        accept(remote.tryGetArray(0, seen, 0, CELLS, completion(() -> {
            for (int cell = 0; cell < used; cell++) {
                expect(epochOf[cell] >= its || seen[cell] == 1, "a get overtook a write");
                expect(epochOf[cell] <= its || seen[cell] == 0, "a write overtook a get");
            }
        })));
    }

    private void flush() {
        int before = used;
        Completion completion = completion(() -> {
            for (int cell = 0; cell < before; cell++) {
                expect(isMessage[cell] || cells.getAtIndex(JAVA_LONG, cell) == 1, "a flush ended early");
            }
        });
        accept(random.nextBoolean() ? endpoint.tryFlush(completion) : context.tryFlush(completion));
    }

    /** Takes cells for a write of this epoch, and returns their offset. */
    private long next(int count) {
        Arrays.fill(epochOf, used, used + count, epoch);
        used += count;
        return 8L * (used - count);
    }

    private Completion completion(Runnable onSuccess) {
        int[] count = new int[1];
        firings.add(count);
        return error -> {
            count[0]++;
            if (error == null) {
                onSuccess.run();
            } else {
                failedCompletions++;
                expect(failed && error instanceof PeerException, "an operation failed with " + error);
            }
        };
    }

    private void checkEpochs() {
        int oldestMissing = Integer.MAX_VALUE;
        for (int cell = 0; cell < used; cell++) {
            long value = cells.getAtIndex(JAVA_LONG, cell);
            if (value == 0) {
                oldestMissing = Math.min(oldestMissing, epochOf[cell]);
            } else {
                expect(value == 1, "an operation took effect twice");
                expect(epochOf[cell] <= oldestMissing, "a write overtook a write");
            }
        }
    }

    private void expect(boolean holds, String otherwise) {
        if (!holds && !violations.contains(otherwise)) {
            violations.add(otherwise);
        }
    }

    private static void accept(Outcome outcome) {
        assertThat(outcome).isEqualTo(Outcome.ACCEPTED);
    }
}
