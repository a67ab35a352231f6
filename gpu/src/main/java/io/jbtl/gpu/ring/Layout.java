package io.jbtl.gpu.ring;

/** The offsets and constants of {@code jbtl_device.h}, with which a test compares them. {@code docs/gpu.md} draws them. */
public final class Layout {
    /** An index has 16 bits, and the last is never valid. */
    public static final int MOST_ENTRIES = 65_535;

    static final int JBTL_LAYOUT_VERSION = 1;

    static final int JBTL_OK = 0;
    static final int JBTL_PENDING = 1;
    static final int JBTL_BAD_OPCODE = 3;
    static final int JBTL_BAD_VIEW = 4;
    static final int JBTL_BAD_INDEX = 5;
    static final int JBTL_BAD_RANGE = 6;
    static final int JBTL_FAILED = 7;
    static final int JBTL_PEER_GONE = 8;
    static final int JBTL_CLOSED = 9;

    static final int JBTL_PUT = 1;
    static final int JBTL_ADD = 2;
    static final int JBTL_PUT_SIGNAL = 3;

    static final int RING_VERSION = 0;
    static final int RING_DEPTH = 8;
    static final int RING_DONE = 128;
    static final int RING_STATE = 136;
    static final int RING_BYTES = 192;

    static final int COMMAND_SEQUENCE = 0;
    static final int COMMAND_VIEW = 8;
    static final int COMMAND_OPCODE = 12;
    static final int COMMAND_SOURCE = 16;
    static final int COMMAND_TARGET = 18;
    static final int COMMAND_COUNTER = 20;
    static final int COMMAND_SOURCE_OFFSET = 24;
    static final int COMMAND_TARGET_OFFSET = 32;
    static final int COMMAND_LENGTH = 40;
    static final int COMMAND_COUNTER_OFFSET = 48;
    static final int COMMAND_ADDEND = 56;
    static final int COMMAND_BYTES = 64;

    static final int VIEW_VERSION = 0;
    static final int VIEW_ID = 4;
    static final int VIEW_COUNT = 8;
    static final int VIEW_BYTES = 16;

    static final int ENTRY_DIRECT = 0;
    static final int ENTRY_SIZE = 8;
    static final int ENTRY_RING = 16;
    static final int ENTRY_RANK = 24;
    static final int ENTRY_BYTES = 32;

    private Layout() {}
}
