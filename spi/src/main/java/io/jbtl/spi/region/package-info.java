/**
 * Registered memory and remote keys. The owner exports a region to each peer that imports its key, and frees it only
 * when every importer has released it. Start at {@link io.jbtl.spi.region.LocalRegion} for the owner and {@link
 * io.jbtl.spi.region.ImportTable} for the peer.
 */
package io.jbtl.spi.region;
