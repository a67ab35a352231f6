/**
 * The launcher's half of {@code --timeout}, {@code --check}, {@code --profile}, {@code --trace} and {@code --debug}.
 * The other half is in the MPI core.
 */
package io.jbtl.cli.diagnosis;
