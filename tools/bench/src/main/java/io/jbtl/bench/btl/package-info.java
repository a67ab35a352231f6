/**
 * Trials of the SPI: sends, one-sided operations, priorities and the proxy. Start with {@link
 * io.jbtl.bench.btl.BtlBenchmarks}.
 */
package io.jbtl.bench.btl;
