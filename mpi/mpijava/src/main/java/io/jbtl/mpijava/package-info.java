/**
 * What package {@code mpi} needs besides the core: checks of buffers, and the serialisation of objects. Start at {@link
 * io.jbtl.mpijava.ItemType}.
 */
package io.jbtl.mpijava;
