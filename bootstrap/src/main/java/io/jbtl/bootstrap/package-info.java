/**
 * Tells a rank who it is, and carries the modex. Package {@code directory} does so through a shared folder, and package
 * {@code pmix} through mpirun or srun; this one has what they share.
 */
package io.jbtl.bootstrap;
