package io.jbtl.spi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The target of one endpoint's emulated operations. A handler cannot refuse a request, so the peer's credits bound the
 * answers that wait here, and a get waits as a range of its region, not as a copy.
 */
final class Responder {
    private static final byte[] EMPTY = {};

    private static final class Answer {
        int tag;
        long value;

        @Nullable
        Region region;

        long offset;
        long left;
    }

    private final Channel channel;
    private final Answer[] answers = new Answer[Wire.CREDITS];
    private int head;
    private int tail;

    /** How many operations that get no answer were dropped since the peer last asked. */
    private long dropped;

    Responder(Channel channel) {
        this.channel = channel;
        Arrays.setAll(answers, _ -> new Answer());
    }

    void put(long place, MemorySegment data, long at, int length) {
        Region region = channel.holds.locate(place, length);
        try {
            VarHandle.releaseFence(); // Another thread of this rank may be watching the region.
            MemorySegment.copy(data, at, memoryOf(region), Wire.offset(place), length);
        } catch (IllegalStateException gone) {
            dropped++;
        }
    }

    void get(long place, MemorySegment data, long at, int length) {
        Wire.require(length == Long.BYTES, "a malformed get");
        long wanted = data.get(JAVA_LONG_UNALIGNED, at);
        Wire.require(wanted > 0, "an empty get");
        Region region = channel.holds.locate(place, wanted);
        Answer answer = add(Wire.DATA, 0);
        answer.region = region;
        answer.offset = Wire.offset(place);
        answer.left = wanted;
        progress();
    }

    void atomic(long place, MemorySegment data, long at, int length) {
        Wire.require(length == Wire.ATOMIC_BYTES, "a malformed atomic");
        int code = data.get(JAVA_INT_UNALIGNED, at + Wire.ATOMIC_CODE);
        int bytes = Wire.bytes(code);
        Wire.require(Wire.isAtomic(code) && place % bytes == 0, "an unknown or misaligned atomic");
        Region region = channel.holds.locate(place, bytes);
        long operand = data.get(JAVA_LONG_UNALIGNED, at);
        long expected = data.get(JAVA_LONG_UNALIGNED, at + Wire.ATOMIC_EXPECTED);
        int tag = Wire.VALUE;
        long found = 0;
        try {
            found = Words.apply(memoryOf(region), Wire.offset(place), Wire.operation(code), bytes, operand, expected);
        } catch (IllegalStateException gone) {
            tag = Wire.FAULT;
        }
        if (Wire.isFetching(code)) {
            add(tag, found);
            progress();
        } else if (tag == Wire.FAULT) {
            dropped++;
        }
    }

    void confirm() {
        add(Wire.VALUE, dropped);
        dropped = 0;
        progress();
    }

    /** Throws as a closed arena does, since a region that is set aside is gone although its arena lives. */
    private static MemorySegment memoryOf(@Nullable Region region) {
        if (region == null || region.isClosed()) {
            throw new IllegalStateException("the region is closed");
        }
        return region.segment();
    }

    private Answer add(int tag, long value) {
        Wire.require(tail - head < answers.length, "more requests than it has credits");
        Answer answer = answers[tail++ & (answers.length - 1)];
        answer.tag = tag;
        answer.value = value;
        return answer;
    }

    void progress() {
        for (int budget = Channel.PIECES_PER_TURN; head != tail && budget > 0; budget--) {
            Answer answer = answers[head & (answers.length - 1)];
            if (channel.hasEnded() || !trySend(answer)) {
                break;
            }
            channel.work++;
            if (answer.left == 0) {
                answer.region = null;
                head++;
            }
        }
        if (head != tail) {
            channel.activate();
        }
    }

    private boolean trySend(Answer answer) {
        if (answer.tag != Wire.DATA) {
            return channel.link.trySend(answer.tag, answer.value, EMPTY, 0, 0);
        }
        int length = (int) Math.min(answer.left, channel.capacity);
        try {
            if (!channel.link.trySend(Wire.DATA, 0, memoryOf(answer.region), answer.offset, length)) {
                return false;
            }
        } catch (IllegalStateException gone) {
            answer.tag = Wire.FAULT;
            answer.left = 0;
            return trySend(answer);
        }
        answer.offset += length;
        answer.left -= length;
        return true;
    }

    boolean isIdle() {
        return head == tail;
    }

    void clear() {
        head = tail;
    }
}
