package io.jbtl.tck.rules;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Put, get, atomics and fences, whether the provider has them or the layer emulates them over its messages. */
public final class OneSidedRules {
    public static final List<Rule> ALL = List.of(
            new Rule("6.1", "After a flush, a put has changed its bytes and no others", 2, OneSidedRules::puts),
            new Rule("6.2", "A get has its bytes when it completes", 2, OneSidedRules::gets),
            new Rule("6.3", "An atomic changes its word alone, and fetches what it held", 2, OneSidedRules::atomics),
            new Rule("6.4", "All ranks' atomics on one word are atomic against each other", 3, OneSidedRules::sum),
            new Rule("6.5", "What comes before a fence takes effect before what comes after", 2, OneSidedRules::fence),
            new Rule("6.6", "A bad offset, a damaged key and a revoked key give errors", 2, OneSidedRules::errors),
            new Rule("6.7", "Operations in flight at a release or a close complete once", 2, OneSidedRules::inFlight));

    private static final List<Integer> LENGTHS = List.of(0, 1, 8, 65, 101, 1017, 8193, 70_001, RegionFixture.BYTES - 3);

    private OneSidedRules() {}

    private static MemorySegment randomBytes(long seed) {
        byte[] bytes = new byte[RegionFixture.BYTES];
        new SplittableRandom(seed).nextBytes(bytes);
        return MemorySegment.ofArray(bytes);
    }

    private static void assertHolds(MemorySegment expected, MemorySegment actual, String what) {
        assertArrayEquals(expected.toArray(JAVA_BYTE), actual.toArray(JAVA_BYTE), what);
    }

    private static void puts(RuleFixture fixture) {
        Region local = fixture.context(0).allocate(RegionFixture.BYTES);
        MemorySegment data = randomBytes(1);
        local.segment().copyFrom(data);
        for (RegionFixture window : RegionFixture.ofEachKind(fixture)) {
            MemorySegment model = MemorySegment.ofArray(new byte[RegionFixture.BYTES]);
            RemoteRegion remote = window.remote();
            for (int length : LENGTHS) {
                for (int from = 0; from < 3; from++) {
                    if (from == 0) {
                        window.complete(done -> remote.tryPut(3, data, 0, length, done));
                    } else if (from == 1) {
                        window.complete(done -> remote.tryPut(3, local, 1, length, done));
                    } else if (length <= window.endpoint().eagerLimit()) {
                        window.post(() -> remote.tryPut(3, data, 2, length));
                    } else {
                        continue;
                    }
                    window.flush();
                    MemorySegment.copy(data, from, model, 3, length);
                    assertHolds(model, window.region().segment(), "after a put of " + length + " to " + remote);
                }
            }
        }
    }

    private static void gets(RuleFixture fixture) {
        Region local = fixture.context(0).allocate(RegionFixture.BYTES);
        for (RegionFixture window : RegionFixture.ofEachKind(fixture)) {
            window.region().segment().copyFrom(randomBytes(2));
            for (int length : LENGTHS) {
                MemorySegment heap = MemorySegment.ofArray(new byte[RegionFixture.BYTES]);
                MemorySegment model = MemorySegment.ofArray(new byte[RegionFixture.BYTES]);
                MemorySegment.copy(window.region().segment(), 3, model, 1, length);
                local.segment().fill((byte) 0);
                window.complete(done -> window.remote().tryGet(3, heap, 1, length, done));
                assertHolds(model, heap, "after a get of " + length + " from " + window.remote());
                window.complete(done -> window.remote().tryGet(3, local, 1, length, done));
                assertHolds(model, local.segment(), "after a get of " + length + " into a region");
            }
        }
    }

    private static long apply(AtomicOp op, long word, long operand) {
        return switch (op) {
            case ADD -> word + operand;
            case AND -> word & operand;
            case OR -> word | operand;
            case XOR -> word ^ operand;
            case SWAP -> operand;
        };
    }

    private static void atomics(RuleFixture fixture) {
        SplittableRandom random = new SplittableRandom(3);
        for (RegionFixture window : RegionFixture.ofEachKind(fixture)) {
            RemoteRegion remote = window.remote();
            MemorySegment words = window.region().segment().asSlice(0, 32);
            for (AtomicOp op : AtomicOp.values()) {
                long start = random.nextLong();
                long first = random.nextLong();
                long second = random.nextLong();
                words.fill((byte) 0x5A).set(JAVA_LONG, 8, start);
                words.set(JAVA_INT, 20, (int) start);
                MemorySegment model = MemorySegment.ofArray(new long[4]).copyFrom(words);
                window.post(() -> remote.tryAtomicLong(op, 8, first));
                window.post(() -> remote.tryAtomicInt(op, 20, (int) first));
                window.flush();
                long middle = apply(op, start, first);
                assertEquals(middle, window.fetch(result -> remote.tryAtomicLong(op, 8, second, result)), op.name());
                assertEquals(
                        (int) middle, (int) window.fetch(result -> remote.tryAtomicInt(op, 20, (int) second, result)));
                long end = apply(op, middle, second);
                for (long expected : List.of(~end, end)) {
                    assertEquals(end, window.fetch(result -> remote.tryCompareAndSwapLong(8, expected, 7, result)));
                    assertEquals(
                            (int) end, (int) window.fetch(r -> remote.tryCompareAndSwapInt(20, (int) expected, 9, r)));
                }
                model.set(JAVA_LONG, 8, 7);
                model.set(JAVA_INT, 20, 9);
                assertHolds(model, words, "the words after " + op);
            }
        }
    }

    private static void sum(RuleFixture fixture) {
        int adds = 3000;
        Region region = fixture.btl(0).context(0).allocate(Long.BYTES);
        AtomicInteger unfinished = new AtomicInteger(fixture.ranks().size());
        fixture.ranks().run(btl -> {
            Context context = btl.context(0);
            RemoteRegion remote = context.endpoint(0).unpack(region.key());
            fixture.until(context, remote, remote::isReady);
            for (int i = 0; i < adds; i++) {
                fixture.until(
                        context,
                        remote,
                        () -> !remote.tryAtomicLong(AtomicOp.ADD, 0, 1).shouldRetry());
            }
            fixture.until(
                    context,
                    remote,
                    () -> !context.tryFlush(_ -> unfinished.decrementAndGet()).shouldRetry());
            fixture.until(context, "every rank's flush", () -> unfinished.get() == 0);
        });
        assertEquals((long) adds * fixture.ranks().size(), region.segment().get(JAVA_LONG, 0));
    }

    private static void fence(RuleFixture fixture) {
        int length = 40_000;
        int tag = 0;
        for (RegionFixture window : RegionFixture.ofEachKind(fixture)) {
            int own = tag++;
            MemorySegment target = window.region().segment();
            List<Long> seen = new ArrayList<>();
            fixture.context(window.endpoint().rank()).onReceive(own, fragment -> {
                assertEquals(fragment.header(), target.get(JAVA_BYTE, length - 1), "the put before the message");
                assertEquals(fragment.header(), target.get(JAVA_LONG, length), "the signal before the message");
                seen.add(fragment.header());
            });
            for (int i = 1; i <= 20; i++) {
                int round = i;
                MemorySegment data = MemorySegment.ofArray(new byte[length]).fill((byte) round);
                RemoteRegion remote = window.remote();
                window.post(() -> remote.tryPutWithSignal(0, data, 0, length, remote, length, 1, _ -> {}));
                window.endpoint().fence();
                window.post(() -> window.endpoint().trySend(own, round, data, 0, 0));
                window.endpoint().fence();
            }
            fixture.until("the fenced messages", () -> seen.size() == 20);
        }
    }

    private static void errors(RuleFixture fixture) {
        for (RegionFixture window : RegionFixture.ofEachKind(fixture)) {
            RemoteRegion remote = window.remote();
            fixture.until(remote, remote::isReady);
            assertThrows(
                    IndexOutOfBoundsException.class, () -> remote.tryPut(RegionFixture.BYTES - 7, new byte[8], 0, 8));
            assertThrows(IndexOutOfBoundsException.class, () -> remote.tryAtomicLong(AtomicOp.ADD, -8, 1));
            assertThrows(IllegalArgumentException.class, () -> remote.tryAtomicLong(AtomicOp.ADD, 4, 1, new Fetch()));
            byte[] key = window.region().key();
            byte[] damaged = key.clone();
            damaged[key.length / 2] ^= 1;
            assertThrows(BtlException.class, () -> window.endpoint().unpack(damaged));
            List<MemorySegment> mappings = remote.mapping().stream().toList();
            fixture.until("the release", window.region()::tryClose);
            mappings.forEach(mapping -> assertFalse(mapping.scope().isAlive(), "a mapping outlived its region"));
            assertThrows(BtlException.class, () -> remote.tryPut(0, new byte[8], 0, 8));
            RemoteRegion stale = window.endpoint().unpack(key);
            assertThrows(BtlException.class, () -> fixture.until(stale, stale::isReady));
        }
    }

    private static void inFlight(RuleFixture fixture) throws InterruptedException {
        MemorySegment data = randomBytes(4);
        int[] owed = {0};
        for (boolean release : List.of(true, false)) {
            for (RegionFixture window : RegionFixture.ofEachKind(fixture)) {
                fixture.until(window.remote(), window.remote()::isReady);
                window.post(() -> window.remote().tryPut(0, data, 0, RegionFixture.BYTES, _ -> owed[0]--));
                window.post(() -> window.remote().tryGet(0, data, 0, RegionFixture.BYTES, _ -> owed[0]--));
                owed[0] += 2;
                if (release) {
                    fixture.until("the release", window.region()::tryClose);
                }
            }
        }
        fixture.closeRank(0);
        assertEquals(0, owed[0], "completions that are owed");
    }
}
