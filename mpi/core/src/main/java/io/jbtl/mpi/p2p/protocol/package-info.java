/** What goes over the BTL: headers, eager messages and their credit, and the handlers of arriving fragments. Start at {@link io.jbtl.mpi.p2p.protocol.MessageHeaders}, which lists the messages. */
package io.jbtl.mpi.p2p.protocol;
