/**
 * Native one-sided operations on UCT. The provider has a {@link io.jbtl.btl.uct.rma.Registrar}, each worker has {@link
 * io.jbtl.btl.uct.rma.PendingTransfers}, and each link has {@link io.jbtl.btl.uct.rma.LaneChooser}. Ordering, splitting and
 * emulation are the layer's.
 */
package io.jbtl.btl.uct.rma;
