/** What an MPI library calls. Start at {@link io.jbtl.spi.Btl#open()}. */
package io.jbtl.spi;
