package io.jbtl.spi.endpoint;

import java.util.Map;

/** What one context has counted for one module. Only that context writes it; a reader may see it slightly stale. */
public final class TrafficCounters {
    public long messagesSent;
    public long bytesSent;
    public long messagesReceived;
    public long bytesReceived;
    public long retries;
    public long handlerErrors;
    public long peerFailures;
    public long direct;
    public long nativeOps;
    public long emulated;
    public long laneFlushes;

    public void addTo(Map<String, Long> totals) {
        totals.merge("messages_sent", messagesSent, Long::sum);
        totals.merge("bytes_sent", bytesSent, Long::sum);
        totals.merge("messages_received", messagesReceived, Long::sum);
        totals.merge("bytes_received", bytesReceived, Long::sum);
        totals.merge("retries", retries, Long::sum);
        totals.merge("handler_errors", handlerErrors, Long::sum);
        totals.merge("peer_failures", peerFailures, Long::sum);
        totals.merge("rma_direct", direct, Long::sum);
        totals.merge("rma_native", nativeOps, Long::sum);
        totals.merge("rma_emulated", emulated, Long::sum);
        totals.merge("lane_flushes", laneFlushes, Long::sum);
    }
}
