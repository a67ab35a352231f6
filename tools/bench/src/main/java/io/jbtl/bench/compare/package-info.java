/**
 * {@code scripts/compare}: measures jbtl beside its peers in alternating turns. Start with {@code Rows}, which says
 * what is compared, and {@code RowRun}.
 */
package io.jbtl.bench.compare;
