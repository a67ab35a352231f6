/**
 * Collective operations. {@code Collectives} checks a call's arguments; a planner picks an algorithm, which writes this
 * rank's steps into a {@code CollectiveSchedule}; {@code CollectiveRequest} runs the schedule over point-to-point
 * messages. Start at {@code Collectives}.
 */
package io.jbtl.mpi.collective;
