package io.jbtl.spi.provider;

/** A one-sided operation. Any thread may use it. */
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
