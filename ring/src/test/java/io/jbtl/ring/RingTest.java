package io.jbtl.ring;

import static io.jbtl.ring.RingWriter.REFUSED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The two ends of a ring, stepped from one thread. */
class RingTest {
    private static final int SIZE = RingLayout.MIN_SIZE;

    private int wakeUps;
    private final RecordingListener listener = new RecordingListener();
    private final MemorySegment memory = allocate(SIZE);
    private final RingWriter writer = new RingWriter(memory, () -> wakeUps++);
    private final RingReader reader = new RingReader(memory, listener);

    static MemorySegment allocate(int size) {
        return Arena.ofAuto().allocate(RingLayout.memoryBytes(size), 64);
    }

    private static long word(int tag, int length, long position) {
        return (long) tag << RingLayout.TAG_SHIFT | (long) length << RingLayout.LENGTH_SHIFT | position | 1;
    }

    @Test
    void aListenerMayLeaveTheRestForTheNextPoll() {
        assertThat(writer.claim(8)).isNotEqualTo(REFUSED);
        for (int tag = 1; tag <= 4; tag++) {
            assertThat(writer.tryWrite(tag, 0, 0)).isTrue();
        }
        listener.lastOfPoll = 1;
        assertThat(List.of(reader.poll(), reader.poll(), reader.poll())).containsExactly(1, 3, 0);
        assertThat(listener.received).containsExactly("1 0 8", "2 0 8", "3 0 8", "4 0 8");
    }

    /** Padding, sweeping and preparing start at larger sizes than the smallest ring has. */
    @ParameterizedTest
    @ValueSource(ints = {256, 512, 1024, 2048, 32_768})
    void anyRecordFitsOnceTheReaderHasCaughtUp(int size) {
        MemorySegment ring = allocate(size);
        RingWriter from = new RingWriter(ring, () -> {});
        RingReader to = new RingReader(ring, listener);
        Random random = new Random(size);
        int most = RingLayout.maxPayload(size);
        List<String> sent = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            int length = new int[] {8, 40, random.nextInt(most), most}[random.nextInt(4)];
            for (int tries = 0; from.claim(length) == REFUSED; tries++) {
                assertThat(tries).as("drains before %d bytes fit", length).isLessThan(3);
                to.drain();
            }
            from.commit(1, step, length);
            sent.add("1 " + step + " " + length);
            if (random.nextInt(4) == 0) {
                to.poll();
                from.prepareForBurst();
            }
        }
        to.drain();
        assertThat(listener.received).isEqualTo(sent);
        assertThat(listener.damage).isEmpty();
    }

    @Test
    void payloadThatLooksLikeARecordIsNeverTakenForOne() {
        Random random = new Random(11);
        List<String> sent = new ArrayList<>();
        for (int step = 0; step < 50_000; step++) {
            int length = random.nextBoolean() ? 8 : random.nextInt(RingLayout.maxPayload(SIZE) + 1);
            long payload = writer.tryClaim(length);
            payload = payload == REFUSED ? writer.claim(length) : payload;
            if (payload != REFUSED) {
                forge(payload, length, random.nextInt(3));
                if (random.nextInt(8) > 0) { // The others are claims that were given up.
                    writer.commit(step & 255, step, length);
                    sent.add((step & 255) + " " + step + " " + length);
                }
            }
            if (random.nextInt(4) == 0 && writer.tryWrite(1, step, -1)) {
                sent.add("1 " + step + " 8");
            }
            if (random.nextInt(3) == 0) {
                reader.poll();
            }
            if (random.nextInt(20) == 0) {
                writer.prepareForBurst();
            }
        }
        reader.drain();
        assertThat(listener.received).hasSizeGreaterThan(10_000).isEqualTo(sent);
        assertThat(listener.damage).isEmpty();
    }

    /** Fills a payload with the very words that the reader will wait for there, on this lap or a later one. */
    private void forge(long payload, int length, int laps) {
        long lap = (reader.position() & -SIZE) + (long) laps * SIZE;
        for (long at = payload; at + Long.BYTES <= payload + length; at += Long.BYTES) {
            memory.set(JAVA_LONG, at, word(99, 0, lap + at - RingLayout.RECORDS));
        }
    }

    @Test
    void aMarkHoldsTheRingUntilTheOtherPathHasCaughtUp() {
        assertThat(writer.tryMark(2)).isTrue();
        assertThat(writer.tryWrite(5, 6, new byte[0], 0, 0)).isTrue();
        listener.deliveredElsewhere = 1;
        reader.drain();
        assertThat(listener.received).isEmpty();
        assertThat(reader.prepareToSleep()).isTrue();
        listener.deliveredElsewhere = 2;
        reader.drain();
        assertThat(listener.received).containsExactly("5 6 0");
    }

    @Test
    void aLengthBeyondTheRingIsReportedOnceAndNeverRead() {
        memory.set(JAVA_LONG, RingLayout.RECORDS, word(1, SIZE, 0));
        reader.poll();
        reader.poll();
        assertThat(listener.received).isEmpty();
        assertThat(listener.damage).singleElement().asString().contains("past the end");
    }

    @Test
    void aSleeperIsWokenOnceAndNeverSleepsOnARecord() {
        writer.claim(0);
        assertThat(reader.prepareToSleep()).isTrue();
        assertThat(wakeUps).isZero();
        assertThat(writer.tryWrite(1, 0, 0)).isTrue();
        assertThat(writer.tryWrite(1, 0, 0)).isTrue();
        assertThat(wakeUps).isOne();
        assertThat(reader.prepareToSleep()).isFalse();
    }

    @Test
    void aPausedWriterAndAnOversizedPayloadAreRefused() {
        writer.claim(0);
        assertThat(writer.tryWrite(1, 0, new byte[SIZE], 0, RingLayout.maxPayload(SIZE) + 1))
                .isFalse();
        writer.pause();
        assertThat(writer.tryWrite(1, 0, 0)).isFalse();
        assertThat(writer.tryClaim(0)).isEqualTo(REFUSED);
    }

    @Test
    void memoryOfAnotherSizeIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> new RingReader(allocate(300), listener));
    }
}
