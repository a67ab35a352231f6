package io.jbtl.spi.provider;

/** A one-sided operation. Any thread may use it; it holds no buffer. */
public enum Operation {
    PUT,
    GET,
    ADD,
    AND,
    OR,
    XOR,
    SWAP,
    COMPARE_AND_SWAP
}
