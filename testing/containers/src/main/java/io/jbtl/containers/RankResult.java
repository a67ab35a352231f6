package io.jbtl.containers;

/**
 * How a rank ended. Any thread may use it.
 *
 * @param status the exit status, which is 128 plus the signal's number for a rank that was killed
 * @param out all of its standard output
 * @param err all of its standard error
 */
public record RankResult(int rank, int status, String out, String err) {}
