package io.jbtl.integration.onesided;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Mistakes and bad timing, each of which must give an error or a clean completion. */
final class OneSidedFaultChecks {
    private static final Completion NEVER = _ -> {
        throw new AssertionError("a refused operation completed");
    };

    private OneSidedFaultChecks() {}

    static void run(OneSidedRank party, OneSidedPath setup) {
        misuse(party, setup);
        releaseInMidFlight(party, setup);
        party.swap();
    }

    private static void misuse(OneSidedRank party, OneSidedPath setup) {
        Region mine = setup.region(party.context, 64);
        byte[] key = party.swap(mine.key());
        RemoteRegion theirs = party.peer.unpack(key);
        party.await("the grant", theirs::isReady);
        byte[] bytes = new byte[64];
        for (long offset : new long[] {-8, 64, Long.MAX_VALUE - 7, Long.MIN_VALUE}) {
            List<ThrowingCallable> calls = List.of(
                    () -> theirs.tryPut(offset, bytes, 0, 8),
                    () -> theirs.tryPut(offset, mine, 0, 8, NEVER),
                    () -> theirs.tryPut(0, mine, offset, 8, NEVER),
                    () -> theirs.tryPut(0, mine.segment(), offset, 8),
                    () -> theirs.tryGet(8, mine, 0, offset, NEVER),
                    () -> theirs.tryGetArray(offset, bytes, 0, 1, NEVER),
                    () -> theirs.tryPutWithSignal(0, mine, 0, 8, theirs, offset, 1, NEVER),
                    () -> theirs.tryAtomicLong(AtomicOp.ADD, offset, 1));
            calls.forEach(call -> assertThatThrownBy(call).isInstanceOf(IndexOutOfBoundsException.class));
        }
        assertThatThrownBy(() -> theirs.tryAtomicLong(AtomicOp.OR, 4, 1)).hasMessageContaining("misaligned");
        assertThatThrownBy(() -> theirs.tryCompareAndSwapInt(2, 0, 1, new Fetch()))
                .hasMessageContaining("misaligned");
        assertThatThrownBy(() -> theirs.tryGet(0, mine.segment().asReadOnly(), 0, 8, NEVER))
                .hasMessageContaining("read-only");
        assertThatThrownBy(() -> theirs.tryGet(0, dead(), 0, 8, NEVER)).isInstanceOf(IllegalStateException.class);
        byte[] damaged = key.clone();
        damaged[26] ^= 1;
        assertThatThrownBy(() -> party.peer.unpack(damaged)).hasMessageContaining("damaged");
        party.sync();
        assertThat(mine.segment().mismatch(MemorySegment.ofArray(bytes))).isEqualTo(-1);

        theirs.close();
        assertThatThrownBy(() -> theirs.tryPut(0, bytes, 0, 8)).hasMessageContaining("closed");
        mine.close();
        party.swap();
        RemoteRegion stale = party.peer.unpack(key);
        assertThat(party.result(done -> stale.tryGetArray(0, bytes, 0, 8, done)))
                .hasMessageContaining("revoked");
    }

    private static MemorySegment dead() {
        try (Arena arena = Arena.ofConfined()) {
            return arena.allocate(8);
        }
    }

    /** Both close their region, and the buffer of their own operations, while those are in flight. */
    private static void releaseInMidFlight(OneSidedRank party, OneSidedPath setup) {
        int size = 1 << 20;
        Region mine = setup.region(party.context, size);
        Region local = setup.region(party.context, size);
        RemoteRegion theirs = party.share(mine);
        party.await("the grant", theirs::isReady);
        Optional<MemorySegment> mapping = theirs.mapping();
        party.swap();
        List<BtlException> results = new ArrayList<>();
        int accepted = 0;
        try {
            for (; accepted < 8; accepted++) {
                boolean put = accepted % 2 == 0;
                party.post(() -> put
                        ? theirs.tryPut(0, local, 0, size, results::add)
                        : theirs.tryGet(0, local, 0, size, results::add));
                party.peer.fence();
            }
        } catch (BtlException e) {
            assertThat(e).hasMessageContaining("revoked"); // The peer was quicker.
        }
        mine.close();
        local.close();
        party.swap();
        assertThat(results).hasSize(accepted).allMatch(error -> error == null);
        assertThatThrownBy(() -> theirs.tryAtomicLong(AtomicOp.ADD, 0, 1)).hasMessageContaining("revoked");
        assertThat(mapping.filter(segment -> segment.scope().isAlive())).isEmpty();
        assertThat(mine.segment().scope().isAlive()).isFalse();
    }
}
