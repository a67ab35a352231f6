/**
 * Programs that {@code scripts/peers/start} runs for a comparison. Those that need a peer's library are in {@code
 * src/peers}, and are compiled when first needed.
 */
package io.jbtl.bench.peers;
