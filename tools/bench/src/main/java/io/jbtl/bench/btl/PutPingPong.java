package io.jbtl.bench.btl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.Trial;
import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * {@code put}: a put there, and one back. Up to a word, the last byte numbers the put and the receiver watches it, as
 * in ucx_perftest. A longer put may arrive in any order, so a fence and a flag follow it, and the receiver copies it
 * out. {@code fence} is the same with a fence after each put.
 */
final class PutPingPong extends RmaTrial {
    private static final VarHandle BYTE = JAVA_BYTE.varHandle();
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The data lies after the word that the receiver watches. */
    private static final int DATA = 64;

    private final Endpoint peer;
    private final MemorySegment memory;
    private final TrialBuffers payload;
    private final byte[] word = new byte[Long.BYTES];
    private final int size;
    private final int wordSize;
    private final long pattern;
    private final boolean fenced;
    private final boolean initiates;
    private final boolean responds;
    private long sent;
    private long received;

    private PutPingPong(BtlSession session, int size, boolean fenced) {
        if (size < 1) {
            throw new BadBenchmarkException("a put that the receiver can see has at least 1 byte.");
        }
        super(session, DATA + (long) size);
        this.peer = session.peer;
        this.size = size;
        this.fenced = fenced;
        wordSize = Math.min(size, Long.BYTES);
        pattern = 0x0123456789ABCDEFL & ((1L << (Byte.SIZE * (wordSize - 1))) - 1);
        payload = new TrialBuffers(size);
        memory = mine.segment();
        initiates = session.initiates();
        responds = session.responds();
    }

    static Trial plain(BtlSession session, int size) {
        return new PutPingPong(session, size, false);
    }

    static Trial fenced(BtlSession session, int size) {
        return new PutPingPong(session, size, true);
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            if (initiates) {
                put();
            }
            if (responds) {
                receive();
                put();
            }
            if (initiates) {
                receive();
            }
        }
    }

    private void put() {
        if (size > Long.BYTES) {
            while (theirs.tryPutArray(DATA, payload.outgoing, 0, size, this).shouldRetry()) {
                context.progressOrIdle();
            }
            peer.fence();
        }
        WORDS.set(word, 0, wordOf(++sent));
        while (theirs.tryPut(0, word, 0, wordSize).shouldRetry()) {
            context.progressOrIdle();
        }
        if (fenced) {
            peer.fence();
        }
    }

    private long wordOf(long number) {
        return pattern | ((number & 0xFF) << (Byte.SIZE * (wordSize - 1)));
    }

    private void receive() {
        byte awaited = (byte) ++received;
        while ((byte) BYTE.getAcquire(memory, wordSize - 1L) != awaited) {
            context.progressOrIdle();
        }
        if (size > Long.BYTES) {
            MemorySegment.copy(memory, JAVA_BYTE, DATA, payload.incoming, 0, size);
        }
    }

    @Override
    public int messagesPerOperation() {
        return 2;
    }

    @Override
    public void verify() {
        if (size > Long.BYTES) {
            payload.verify();
        }
        long last = (long) WORDS.get(memory.asSlice(0, Long.BYTES).toArray(JAVA_BYTE), 0);
        if (last != wordOf(received)) {
            throw new IllegalStateException("put " + received + " arrived as " + Long.toHexString(last));
        }
    }
}
