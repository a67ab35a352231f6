/**
 * Times a trial and reports it, at any level. Start with {@link io.jbtl.bench.harness.BenchRunner} and {@link
 * io.jbtl.bench.harness.Trial}.
 */
package io.jbtl.bench.harness;
