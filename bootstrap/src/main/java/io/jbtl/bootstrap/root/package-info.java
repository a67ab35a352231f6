/**
 * Lets ranks meet at the address of rank 0, with no launcher and no shared folder. Rank 0 runs a {@code RootServer}, and every rank, that one too,
 * has a {@code RootConnection} to it over a {@code SealedSocket}.
 */
package io.jbtl.bootstrap.root;
