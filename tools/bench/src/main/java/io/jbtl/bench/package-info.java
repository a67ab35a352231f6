/**
 * The benchmarks of {@code jbtl bench}. Start with {@link io.jbtl.bench.BenchCatalog}, which lists them, and {@link
 * io.jbtl.bench.BenchRank}, which each rank runs.
 */
package io.jbtl.bench;
