package io.jbtl.spi;

import java.util.Map;

/** What one context has counted for one module. Only that context writes it; a reader may see it slightly stale. */
final class Traffic {
    long messagesSent;
    long bytesSent;
    long messagesReceived;
    long bytesReceived;
    long retries;
    long handlerErrors;
    long peerFailures;
    long direct;
    long natives;
    long emulated;
    long laneFlushes;

    void addTo(Map<String, Long> totals) {
        totals.merge("messages_sent", messagesSent, Long::sum);
        totals.merge("bytes_sent", bytesSent, Long::sum);
        totals.merge("messages_received", messagesReceived, Long::sum);
        totals.merge("bytes_received", bytesReceived, Long::sum);
        totals.merge("retries", retries, Long::sum);
        totals.merge("handler_errors", handlerErrors, Long::sum);
        totals.merge("peer_failures", peerFailures, Long::sum);
        totals.merge("rma_direct", direct, Long::sum);
        totals.merge("rma_native", natives, Long::sum);
        totals.merge("rma_emulated", emulated, Long::sum);
        totals.merge("lane_flushes", laneFlushes, Long::sum);
    }
}
