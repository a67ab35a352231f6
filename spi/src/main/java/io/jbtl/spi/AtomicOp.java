package io.jbtl.spi;

import io.jbtl.spi.provider.Operation;

/** What an atomic operation does to a word with its operand. Any thread may use it. */
public enum AtomicOp {
    /** Adds it, and wraps on overflow. */
    ADD(Operation.ADD),
    /** Keeps the bits that it has too. */
    AND(Operation.AND),
    /** Sets its bits. */
    OR(Operation.OR),
    /** Flips its bits. */
    XOR(Operation.XOR),
    /** Replaces the word with it. */
    SWAP(Operation.SWAP);

    final Operation operation;

    AtomicOp(Operation operation) {
        this.operation = operation;
    }
}
