package io.jbtl.btl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Port;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The two ends of the smallest ring, stepped from one thread. */
class RingTest implements Port, RingReader.Sink {
    private static final int SIZE = Ring.MIN_SIZE;

    private final Arena arena = Arena.ofConfined();
    private final long base = arena.allocate(Ring.RECORDS + SIZE, 64).address();
    private final RingWriter writer = new RingWriter(base, SIZE);
    private final RingReader reader = new RingReader(base, SIZE, this, this);
    private final List<String> received = new ArrayList<>();
    private final List<String> damage = new ArrayList<>();
    private long activeMessages;

    @AfterEach
    void free() {
        arena.close();
    }

    @Override
    public void deliver(int tag, long header, MemorySegment data, long offset, int length) {
        received.add(tag + " " + header + " " + length);
    }

    @Override
    public void closed() {
        throw new AssertionError("a ring ends no link");
    }

    @Override
    public void failed(String reason) {
        throw new AssertionError(reason);
    }

    @Override
    public long delivered() {
        return activeMessages;
    }

    @Override
    public long answers() {
        return received.size();
    }

    @Override
    public void idle() {
        writer.prepareForBurst();
    }

    @Override
    public void control(int tag, long header, long address, int length) {
        received.add("control " + tag);
    }

    @Override
    public void damaged(String why) {
        damage.add(why);
    }

    /** Padding, sweeping and preparing start at larger sizes than the smallest ring has. */
    @ParameterizedTest
    @ValueSource(ints = {512, 1024, 2048, 32_768})
    void anyRecordFitsOnceTheReaderHasCaughtUp(int size) {
        long memory = arena.allocate(Ring.RECORDS + size, 64).address();
        RingWriter from = new RingWriter(memory, size);
        RingReader to = new RingReader(memory, size, this, this);
        Random random = new Random(size);
        List<String> sent = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            int length =
                    new int[] {8, 40, random.nextInt(Ring.maxPayload(size)), Ring.maxPayload(size)}[random.nextInt(4)];
            for (int tries = 0; from.reserve(length) == Link.REFUSED; tries++) {
                assertThat(tries).as("drains before %d bytes fit", length).isLessThan(3);
                to.drain();
            }
            from.publish(1, step, length);
            sent.add("1 " + step + " " + length);
            if (random.nextInt(4) == 0) {
                to.poll();
                from.prepareForBurst();
            }
        }
        to.drain();
        assertThat(received).isEqualTo(sent);
        assertThat(damage).isEmpty();
    }

    @Test
    void payloadThatLooksLikeARecordIsNeverTakenForOne() {
        Random random = new Random(11);
        List<String> sent = new ArrayList<>();
        for (int step = 0; step < 50_000; step++) {
            int length = random.nextBoolean() ? 8 : random.nextInt(Ring.maxPayload(SIZE) + 1);
            long record = writer.reserveQuickly(length);
            record = record == Link.REFUSED ? writer.reserve(length) : record;
            if (record != Link.REFUSED) {
                forge(record, length, random.nextInt(3));
                if (random.nextInt(8) > 0) { // The others are claims that were given up.
                    writer.publish(step & 255, step, length);
                    sent.add((step & 255) + " " + step + " " + length);
                }
            }
            if (random.nextInt(4) == 0 && writer.tryWord(1, step, -1)) {
                sent.add("1 " + step + " 8");
            }
            if (random.nextInt(3) == 0) {
                reader.poll();
            }
            if (random.nextInt(20) == 0) {
                reader.idleChain();
            }
        }
        reader.drain();
        assertThat(received).hasSizeGreaterThan(10_000).isEqualTo(sent);
        assertThat(damage).isEmpty();
    }

    /** Fills a payload with the very words that the reader will wait for there, on this lap or a later one. */
    private void forge(long record, int length, int laps) {
        long lap = (reader.position() & -SIZE) + (long) laps * SIZE;
        for (long at = record + Records.HEAD; at + Long.BYTES <= record + Records.HEAD + length; at += Long.BYTES) {
            Records.put(at, Ring.word(99, 0, lap + at - base - Ring.RECORDS));
        }
    }

    @Test
    void theLargestRecordFitsFromEveryPositionOnceTheReaderHasCaughtUp() {
        for (int step = 0; step < 200; step++) {
            int length = step % 3 == 0 ? Ring.maxPayload(SIZE) : step % 50;
            if (writer.reserve(length) == Link.REFUSED) {
                reader.drain();
                assertThat(writer.reserve(length)).isNotEqualTo(Link.REFUSED);
            }
            writer.publish(1, step, length);
            reader.drain();
        }
        assertThat(received).hasSize(200);
    }

    @Test
    void aMarkHoldsTheRingUntilItsActiveMessagesHaveCome() {
        writer.reserve(0);
        writer.publish(Records.MARK, 2, 0);
        writer.reserve(0);
        writer.publish(5, 6, 0);
        activeMessages = 1;
        reader.drain();
        assertThat(received).isEmpty();
        activeMessages = 2;
        reader.drain();
        assertThat(received).containsExactly("5 6 0");
    }

    @Test
    void aLengthBeyondTheRingIsReportedOnceAndNeverRead() {
        Ring.setRelease(base + Ring.RECORDS, Ring.word(1, SIZE, 0));
        reader.poll();
        reader.poll();
        assertThat(received).isEmpty();
        assertThat(damage).singleElement().asString().contains("past the end");
    }

    @Test
    void aSleeperIsWokenOnceAndNeverSleepsOnARecord() {
        assertThat(writer.takeSleeper()).isFalse();
        assertThat(reader.prepareToSleep()).isTrue();
        writer.reserve(0);
        writer.publish(1, 0, 0);
        assertThat(writer.takeSleeper()).isTrue();
        assertThat(writer.takeSleeper()).isFalse();
        assertThat(reader.prepareToSleep()).isFalse();
    }
}
