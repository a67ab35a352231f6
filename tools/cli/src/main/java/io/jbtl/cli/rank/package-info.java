/**
 * What runs in each rank's JVM around the program's {@code main}. Start with {@link io.jbtl.cli.rank.RankMain}.
 */
package io.jbtl.cli.rank;
