package io.jbtl.spi;

import io.jbtl.spi.provider.Operation;

/**
 * The layer's own messages, by tag. A holder names its attachments by handles, which it never reuses; the owner
 * answers with a slot, which is quicker to look up. A place is a slot, in the top 16 bits, and an offset.
 *
 * <pre>
 * tag      from    header  payload
 * ATTACH   holder  handle  key
 * PART     owner   handle  some of the provider's grant
 * GRANT    owner   handle  slot:4
 * REVOKE   owner   handle                                     (also the answer to a key that is not valid)
 * RELEASE  holder  handle
 * PUT      holder  place   bytes
 * GET      holder  place   length:8                           answered by DATA ..., or FAULT
 * ATOMIC   holder  place   operand:8 expected:8 code:4        if it fetches, answered by VALUE or FAULT
 * CONFIRM  holder                                             answered by VALUE, the count of operations dropped
 * DATA     owner           bytes, a multiple of 8 but for the last
 * VALUE    owner   value
 * FAULT    owner
 * </pre>
 *
 * Answers come in the order of the requests, of which at most {@link #CREDITS} are open.
 */
final class Wire {
    static final int ATTACH = 256;
    static final int PART = 257;
    static final int GRANT = 258;
    static final int REVOKE = 259;
    static final int RELEASE = 260;
    static final int PUT = 261;
    static final int GET = 262;
    static final int ATOMIC = 263;
    static final int CONFIRM = 264;
    static final int DATA = 265;
    static final int VALUE = 266;
    static final int FAULT = 267;

    static final int CREDITS = 64;
    static final int SLOTS = 1 << 16;
    static final long MAX_REGION = 1L << 47;

    static final int ATOMIC_EXPECTED = 8;
    static final int ATOMIC_CODE = 16;
    static final int ATOMIC_BYTES = 20;

    private static final Operation[] OPERATIONS = Operation.values();

    /** The number of codes. A code is an operation, its width and whether it fetches, in one small number. */
    static final int CODES = OPERATIONS.length * 4;

    private static final int OFFSET_BITS = 48;

    private Wire() {}

    static long place(int slot, long offset) {
        return (long) slot << OFFSET_BITS | offset;
    }

    static int slot(long place) {
        return (int) (place >>> OFFSET_BITS);
    }

    static long offset(long place) {
        return place & ((1L << OFFSET_BITS) - 1);
    }

    @SuppressWarnings("EnumOrdinal") // The order of the operations is part of the format.
    static int code(Operation operation, int bytes, boolean fetching) {
        return operation.ordinal() << 2 | (bytes == Long.BYTES ? 2 : 0) | (fetching ? 1 : 0);
    }

    static Operation operation(int code) {
        return OPERATIONS[code >> 2];
    }

    static int bytes(int code) {
        return (code & 2) != 0 ? Long.BYTES : Integer.BYTES;
    }

    static boolean isFetching(int code) {
        return (code & 1) != 0;
    }

    static boolean isAtomic(int code) {
        return code >= code(Operation.ADD, Integer.BYTES, false) && code < CODES;
    }

    /** Refuses a message that no sound peer sends. The peer then counts as failed. */
    static void require(boolean sound, String what) {
        if (!sound) {
            throw new Violation(what);
        }
    }

    /** A peer broke the protocol. */
    static final class Violation extends BtlException {
        private static final long serialVersionUID = 1;

        Violation(String what) {
            super("it sent " + what + ". Run the same jbtl on every rank");
        }
    }
}
