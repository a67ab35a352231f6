/** The threads and the bootstrap of a job whose ranks share a JVM. Start at {@link io.jbtl.tck.job.RankThreads}. */
package io.jbtl.tck.job;
