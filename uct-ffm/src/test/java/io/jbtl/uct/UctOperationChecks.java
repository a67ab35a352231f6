package io.jbtl.uct;

import static io.jbtl.uct.IfacePair.ID;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.LongBinaryOperator;

/** Every operation, on each transport that has it. Run by {@link RealUcxTest}. */
public final class UctOperationChecks {
    private static final int SIZE = 1 << 16;
    private static final long LOW_HALF = 0xffffffffL;

    private final Random random = new Random(1);
    private final long local = Arena.global().allocate(SIZE, 64).address();

    private byte[] fill(long address, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        MemorySegment.copy(bytes, 0, RawMemory.ALL, JAVA_BYTE, address, length);
        return bytes;
    }

    public void shortAndBcopyMessagesPassUpToTheLimit() {
        for (String tl : List.of("self", "posix", "sysv", "tcp", "tcp to an endpoint")) {
            try (IfacePair p = new IfacePair(tl.split(" ", -1)[0], tl.contains(" "), Map.of())) {
                int maxShort = (int) p.iface.attr().am().maxShort() - Long.BYTES;
                byte[] payload = fill(local, maxShort);
                p.complete(() -> p.ep.amShort(ID, 0x0807060504030201L, local, maxShort));
                assertThat(p.next())
                        .startsWith(1, 2, 3, 4, 5, 6, 7, 8)
                        .endsWith(payload)
                        .hasSize(maxShort + 8);
                assertThat(p.ep.amShort(ID, 0, local, maxShort + 1)).isEqualTo(Ucs.ERR_INVALID_PARAM);
                assertThat(p.ep.amShort(Uct.AM_ID_MAX, 0, local, 0)).isEqualTo(Ucs.ERR_INVALID_PARAM);

                int maxBcopy = (int) p.iface.attr().am().maxBcopy();
                for (int length : new int[] {0, 1, maxBcopy}) {
                    byte[] sent = fill(local, length);
                    p.complete(() -> p.ep.amBcopy(ID, local, length));
                    assertThat(p.next()).as(tl).isEqualTo(sent);
                }
                assertThat(p.ep.amBcopy(ID, local, maxBcopy + 1)).isEqualTo(Ucs.ERR_INVALID_PARAM);
                assertThat(p.ep.amBcopy(ID, local, -1)).isEqualTo(Ucs.ERR_INVALID_PARAM);
                assertThat(p.ep.fence()).isEqualTo(Ucs.OK);
                p.flush();
                p.await(() -> p.iface.flush() == Ucs.OK);
            }
        }
    }

    public void zeroCopyMessagesCarryHeaderAndPayload() {
        try (IfacePair p = new IfacePair("tcp")) {
            int total = (int) Math.min(SIZE, p.iface.attr().am().maxZcopy());
            byte[] sent = fill(local, total);
            long memh = p.md.register(local, SIZE).memh();
            p.complete(() -> p.ep.amZcopy(ID, local, 24, local + 24, total - 24, memh, p.completion));
            assertThat(p.next()).isEqualTo(sent);
        }
    }

    public void sharedMemoryPutsGetsAndMaps() {
        for (String tl : List.of("posix", "sysv")) {
            try (IfacePair p = new IfacePair(tl)) {
                UctMemory region = p.md.alloc(SIZE);
                UctRkey key = p.md.unpack(region.packedKey());
                long remote = region.address() + 40;
                assertThat(region.length()).isGreaterThanOrEqualTo(SIZE);
                copies(p, local, remote, 200, () -> p.ep.putShort(local, 200, remote, key.rkey()));
                copies(p, local, remote, 5000, () -> p.ep.putBcopy(local, 5000, remote, key.rkey()));
                copies(p, remote, local, 5000, () -> p.ep.getBcopy(local, 5000, remote, key.rkey(), p.completion));
                assertThat(key.ptr(remote)).isNotZero().isNotEqualTo(remote);
                byte[] written = fill(key.ptr(remote), 100);
                assertThat(RawMemory.bytes(remote, 100)).isEqualTo(written);
                // Shared memory has no short get.
                assertThat(p.ep.getShort(local, 8, remote, key.rkey())).isEqualTo(Ucs.ERR_INVALID_PARAM);
            }
        }
    }

    public void zeroCopyPutsAndGets() {
        long remote = Arena.global().allocate(SIZE).address();
        for (String tl : List.of("cma", "tcp")) {
            try (IfacePair p = new IfacePair(tl)) {
                long memh = p.md.register(local, SIZE).memh();
                UctRkey key = p.md.unpack(p.md.register(remote, SIZE).packedKey());
                assertThat(key.ptr(remote)).isZero();
                copies(
                        p,
                        local,
                        remote,
                        SIZE,
                        () -> p.ep.putZcopy(local, SIZE, memh, remote, key.rkey(), p.completion));
                IntSupplier get = () -> p.ep.getZcopy(local, SIZE, memh, remote, key.rkey(), p.completion);
                if (tl.equals("cma")) {
                    copies(p, remote, local, SIZE, get);
                } else {
                    assertThat(get.getAsInt()).isEqualTo(Ucs.ERR_INVALID_PARAM);
                }
            }
        }
    }

    private void copies(IfacePair p, long from, long to, int length, IntSupplier operation) {
        byte[] sent = fill(from, length);
        p.complete(operation);
        p.flush();
        assertThat(Arrays.mismatch(RawMemory.bytes(to, length), sent))
                .as("first difference on %s", p.iface)
                .isEqualTo(-1);
    }

    public void everyAtomicInBothWidths() {
        // In the order of Uct.ATOMIC_OP_*.
        List<LongBinaryOperator> models =
                List.of(Long::sum, (a, b) -> a & b, (a, b) -> a | b, (a, b) -> a ^ b, (a, b) -> b);
        for (String tl : List.of("posix", "self")) {
            try (IfacePair p = new IfacePair(tl)) {
                UctMemory region = tl.equals("self") ? p.md.register(local, 64) : p.md.alloc(64);
                long rkey = p.md.unpack(region.packedKey()).rkey();
                long word = region.address();
                UctCompletion c = p.completion;
                for (int i = 0; i < 4 * models.size(); i++) {
                    int op = i % models.size();
                    long old = random.nextLong();
                    long value = random.nextLong();
                    long wide = models.get(op).applyAsLong(old, value);
                    long narrow = (old & ~LOW_HALF) | (wide & LOW_HALF);
                    changes(p, old, wide, word, () -> p.ep.atomicFetch64(op, value, word, rkey, c));
                    assertThat(c.result64()).isEqualTo(old);
                    changes(p, old, narrow, word, () -> p.ep.atomicFetch32(op, (int) value, word, rkey, c));
                    assertThat(c.result32()).isEqualTo((int) old);
                    if (op != Uct.ATOMIC_OP_SWAP) {
                        changes(p, old, wide, word, () -> p.ep.atomicPost64(op, value, word, rkey));
                        changes(p, old, narrow, word, () -> p.ep.atomicPost32(op, (int) value, word, rkey));
                        continue;
                    }
                    changes(p, old, old, word, () -> p.ep.atomicCswap64(old + 1, value, word, rkey, c));
                    changes(p, old, wide, word, () -> p.ep.atomicCswap64(old, value, word, rkey, c));
                    assertThat(c.result64()).isEqualTo(old);
                    changes(p, old, narrow, word, () -> p.ep.atomicCswap32((int) old, (int) value, word, rkey, c));
                    assertThat(c.result32()).isEqualTo((int) old);
                    assertThat(p.ep.atomicPost64(op, 0, word, rkey)).isEqualTo(Ucs.ERR_INVALID_PARAM);
                }
            }
        }
    }

    private static void changes(IfacePair p, long from, long to, long word, IntSupplier operation) {
        RawMemory.putLong(word, from);
        p.complete(operation);
        assertThat(RawMemory.getLong(word)).isEqualTo(to);
    }

    public void oneCompletionCountsSeveralOperations() {
        long remote = Arena.global().allocate(SIZE).address();
        try (IfacePair p = new IfacePair("cma")) {
            byte[] sent = fill(local, 3000);
            for (int offset = 0; offset < 3000; offset += 1000) {
                assertThat(p.ep.putZcopy(local + offset, 1000, 0, remote + offset, 0, p.completion))
                        .isEqualTo(Ucs.INPROGRESS);
            }
            assertThat(p.completion.isDone()).isFalse();
            p.await(p.completion::isDone);
            assertThat(RawMemory.bytes(remote, 3000)).isEqualTo(sent);
        }
    }

    public void settingsOverrideUnderEitherName() {
        for (String key : List.of("TCP_TX_SEG_SIZE", "TX_SEG_SIZE")) {
            try (IfacePair p = new IfacePair("tcp", false, Map.of(key, "2k"))) {
                assertThat(p.iface.attr().am().maxBcopy()).isEqualTo(2048);
            }
        }
    }

    public void anArmedIfaceWakesItsSleeper() {
        for (String tl : List.of("posix", "tcp")) {
            try (IfacePair p = new IfacePair(tl);
                    Sleeper sleeper = new Sleeper()) {
                p.complete(() -> p.ep.amShort(ID, 1, 0, 0));
                p.next();
                sleeper.add(p.peer.eventFd());
                p.await(() -> p.peer.arm() == Ucs.OK && !sleeper.sleep(0));
                assertThat(p.ep.amShort(ID, 2, 0, 0)).isEqualTo(Ucs.OK);
                assertThat(sleeper.sleep(10_000_000_000L)).as(tl).isTrue();
                assertThat(p.next()).startsWith(2);
            }
        }
        try (IfacePair p = new IfacePair("self")) {
            assertThat(p.iface.eventFd()).isEqualTo(-1);
        }
    }

    public void theDataPathAllocatesNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (IfacePair p = new IfacePair("posix")) {
            int[] count = new int[1];
            p.peer.setAmHandler(ID, (address, length) -> count[0]++);
            int rounds = 20_000;
            long allocated = 0;
            for (int pass = 0; pass < 2; pass++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < rounds; i++) {
                    p.ep.amShort(ID, i, local, 8);
                    p.ep.amBcopy(ID, local, 200);
                    p.peerWorker.progress();
                    p.peerWorker.progress();
                }
                allocated = threads.getCurrentThreadAllocatedBytes() - before;
            }
            assertThat(count[0]).isEqualTo(4 * rounds);
            assertThat(allocated / rounds).as("bytes a round").isZero();
        }
    }
}
