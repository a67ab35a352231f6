/** {@code jbtl tune}: tries other values of parameters, and keeps those that measure faster. Start at {@link io.jbtl.bench.tune.Tuner}. */
package io.jbtl.bench.tune;
