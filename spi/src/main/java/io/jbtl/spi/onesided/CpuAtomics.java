package io.jbtl.spi.onesided;

import io.jbtl.spi.provider.Operation;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** The processor's atomics: for an origin that has mapped the region, and for a target that emulates an operation. */
public final class CpuAtomics {
    private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

    private CpuAtomics() {}

    /** Returns what the word held. */
    public static long apply(
            MemorySegment memory, long at, Operation operation, int bytes, long operand, long expected) {
        if (operation == Operation.ADD) { // Kept apart so that the commonest case is small enough to inline.
            return bytes == Long.BYTES
                    ? (long) LONG.getAndAdd(memory, at, operand)
                    : (int) INT.getAndAdd(memory, at, (int) operand);
        }
        return bytes == Long.BYTES
                ? applyLong(memory, at, operation, operand, expected)
                : applyInt(memory, at, operation, (int) operand, (int) expected);
    }

    private static long applyLong(MemorySegment memory, long at, Operation operation, long operand, long expected) {
        return switch (operation) {
            case AND -> (long) LONG.getAndBitwiseAnd(memory, at, operand);
            case OR -> (long) LONG.getAndBitwiseOr(memory, at, operand);
            case XOR -> (long) LONG.getAndBitwiseXor(memory, at, operand);
            case SWAP -> (long) LONG.getAndSet(memory, at, operand);
            case COMPARE_AND_SWAP -> (long) LONG.compareAndExchange(memory, at, expected, operand);
            default -> throw new AssertionError(operation);
        };
    }

    private static int applyInt(MemorySegment memory, long at, Operation operation, int operand, int expected) {
        return switch (operation) {
            case AND -> (int) INT.getAndBitwiseAnd(memory, at, operand);
            case OR -> (int) INT.getAndBitwiseOr(memory, at, operand);
            case XOR -> (int) INT.getAndBitwiseXor(memory, at, operand);
            case SWAP -> (int) INT.getAndSet(memory, at, operand);
            case COMPARE_AND_SWAP -> (int) INT.compareAndExchange(memory, at, expected, operand);
            default -> throw new AssertionError(operation);
        };
    }
}
