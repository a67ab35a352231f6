/**
 * Decides which package {@code mpi} a program gets, and finds its jars. Start with {@link io.jbtl.cli.api.ApiDetector}.
 */
package io.jbtl.cli.api;
