/**
 * The bootstrap under mpirun and srun. Start with {@link PmixBootstrap}; {@link PmixClient} makes the calls, in the
 * library that {@link PmixLibrary} finds.
 */
package io.jbtl.bootstrap.pmix;
