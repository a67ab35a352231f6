/**
 * Trials of MPJ Express's API. Their program is the resource {@code MpjBench.java}.
 */
package io.jbtl.bench.mpj;
