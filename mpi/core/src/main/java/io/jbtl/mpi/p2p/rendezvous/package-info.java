/** The rendezvous protocol for large and synchronous messages: RTS, CTS, and then fragments or RDMA. Start at {@link io.jbtl.mpi.p2p.rendezvous.RendezvousReceive}; {@link io.jbtl.mpi.p2p.SendRequest} drives the sender's side. */
package io.jbtl.mpi.p2p.rendezvous;
