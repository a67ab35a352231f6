package io.jbtl.gpu.ring;

import static io.jbtl.gpu.ring.Layout.COMMAND_ADDEND;
import static io.jbtl.gpu.ring.Layout.COMMAND_BYTES;
import static io.jbtl.gpu.ring.Layout.COMMAND_COUNTER;
import static io.jbtl.gpu.ring.Layout.COMMAND_COUNTER_OFFSET;
import static io.jbtl.gpu.ring.Layout.COMMAND_LENGTH;
import static io.jbtl.gpu.ring.Layout.COMMAND_OPCODE;
import static io.jbtl.gpu.ring.Layout.COMMAND_SEQUENCE;
import static io.jbtl.gpu.ring.Layout.COMMAND_SOURCE;
import static io.jbtl.gpu.ring.Layout.COMMAND_SOURCE_OFFSET;
import static io.jbtl.gpu.ring.Layout.COMMAND_TARGET;
import static io.jbtl.gpu.ring.Layout.COMMAND_TARGET_OFFSET;
import static io.jbtl.gpu.ring.Layout.COMMAND_VIEW;
import static io.jbtl.gpu.ring.Layout.JBTL_LAYOUT_VERSION;
import static io.jbtl.gpu.ring.Layout.RING_BYTES;
import static io.jbtl.gpu.ring.Layout.RING_DEPTH;
import static io.jbtl.gpu.ring.Layout.RING_DONE;
import static io.jbtl.gpu.ring.Layout.RING_STATE;
import static io.jbtl.gpu.ring.Layout.RING_VERSION;

import io.jbtl.gpu.memory.ProducerMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** The consumer's side of a ring's memory. It never reads what producers could use to mislead it, such as the tail. */
final class RingMemory {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

    final int depth;

    /** Where the producers see it. */
    final long address;

    private final MemorySegment memory;

    RingMemory(ProducerMemory producers, int leastDepth) {
        depth = Integer.highestOneBit(2 * leastDepth - 1);
        memory = producers.allocateForGood(RING_BYTES + (long) depth * (COMMAND_BYTES + Long.BYTES));
        address = producers.addressOf(memory);
        memory.set(ValueLayout.JAVA_LONG, RING_VERSION, JBTL_LAYOUT_VERSION);
        memory.set(ValueLayout.JAVA_LONG, RING_DEPTH, depth);
    }

    int slotOf(long number) {
        return (int) number & (depth - 1);
    }

    private long at(long number) {
        return RING_BYTES + (long) slotOf(number) * COMMAND_BYTES;
    }

    boolean isPosted(long number) {
        return (long) WORD.getAcquire(memory, at(number) + COMMAND_SEQUENCE) == number + 1;
    }

    int viewOf(long number) {
        return memory.get(ValueLayout.JAVA_INT, at(number) + COMMAND_VIEW);
    }

    /** Copies a posted command, so that a producer cannot change it once it has been checked. */
    void read(long number, Command command) {
        long at = at(number);
        command.viewId = viewOf(number);
        command.opcode = memory.get(ValueLayout.JAVA_INT, at + COMMAND_OPCODE);
        command.sourceIndex = memory.get(ValueLayout.JAVA_CHAR, at + COMMAND_SOURCE);
        command.targetIndex = memory.get(ValueLayout.JAVA_CHAR, at + COMMAND_TARGET);
        command.counterIndex = memory.get(ValueLayout.JAVA_CHAR, at + COMMAND_COUNTER);
        command.sourceOffset = memory.get(ValueLayout.JAVA_LONG, at + COMMAND_SOURCE_OFFSET);
        command.targetOffset = memory.get(ValueLayout.JAVA_LONG, at + COMMAND_TARGET_OFFSET);
        command.length = memory.get(ValueLayout.JAVA_LONG, at + COMMAND_LENGTH);
        command.counterOffset = memory.get(ValueLayout.JAVA_LONG, at + COMMAND_COUNTER_OFFSET);
        command.addend = memory.get(ValueLayout.JAVA_LONG, at + COMMAND_ADDEND);
    }

    void noteFailure(long number, int status) {
        long at = RING_BYTES + (long) depth * COMMAND_BYTES + (long) slotOf(number) * Long.BYTES;
        WORD.setRelease(memory, at, (number + 1) << Byte.SIZE | status);
    }

    void setDone(long number) {
        WORD.setRelease(memory, (long) RING_DONE, number);
    }

    void setState(long status) {
        WORD.setRelease(memory, (long) RING_STATE, status);
    }
}
