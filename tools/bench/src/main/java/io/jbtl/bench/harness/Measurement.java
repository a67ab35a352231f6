package io.jbtl.bench.harness;

/**
 * What a {@link Stopwatch} found.
 *
 * @param rounds each round's mean time for a message
 * @param singles the times of messages that were timed one by one; may be empty
 * @param allocated bytes of heap for each message, on the rank that allocated most; NaN if not measured
 */
public record Measurement(Samples rounds, Samples singles, double allocated) {}
