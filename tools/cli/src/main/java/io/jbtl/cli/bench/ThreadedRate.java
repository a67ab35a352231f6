package io.jbtl.cli.bench;

import static io.jbtl.cli.bench.ProxySession.uninterrupted;

import io.jbtl.proxy.Message;
import io.jbtl.proxy.ProxyEndpoint;
import io.jbtl.spi.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * {@code rate --virtual-threads}: the threads of rank 0 share a slice's messages and send them with blocking calls.
 * One thread of the other rank reads them, checks each sender's order, and acknowledges the last.
 */
final class ThreadedRate implements Trial {
    private static final Executor VIRTUAL = Thread::startVirtualThread;

    private final ProxySession session;
    private final ProxyEndpoint endpoint;
    private final Payload payload;
    private final int[] sent;
    private final int[] received;
    private final boolean leads;
    private final boolean follows;
    private int due;

    ThreadedRate(ProxySession session, int size) {
        this.session = session;
        endpoint = session.data.endpoint(session.peer);
        payload = new Payload(size);
        sent = new int[session.virtualThreads];
        received = new int[session.virtualThreads];
        leads = session.rank() == 0;
        follows = session.rank() == session.size() - 1;
    }

    /** A batch is too small to share among many threads, so the whole slice is sent in {@link #finish}. */
    @Override
    public void run(int count) {
        due += count;
    }

    @Override
    public void finish() {
        int count = due;
        due = 0;
        List<CompletableFuture<Integer>> threads = new ArrayList<>();
        if (follows && leads) {
            threads.add(CompletableFuture.supplyAsync(() -> uninterrupted(() -> receive(count)), VIRTUAL));
        }
        for (int i = 0; leads && i < Math.min(count, sent.length); i++) {
            int sender = i;
            int share = Math.ceilDiv(count - sender, sent.length);
            threads.add(CompletableFuture.supplyAsync(() -> uninterrupted(() -> send(sender, share)), VIRTUAL));
        }
        threads.forEach(CompletableFuture::join);
        if (!leads) {
            var _ = uninterrupted(() -> receive(count));
        }
        var _ = session.max(0); // The receiver's vote is its acknowledgement.
    }

    private int send(int sender, int count) throws InterruptedException {
        int first = sent[sender];
        for (int i = 0; i < count; i++) {
            endpoint.send(header(sender, first + i), payload.outgoing, 0, payload.outgoing.length);
        }
        sent[sender] = first + count;
        return count;
    }

    private int receive(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Message message = session.data.receive();
            int sender = (int) (message.header() >> Integer.SIZE);
            if (message.header() != header(sender, received[sender]++)) {
                throw new IllegalStateException("a message of thread " + sender + " was lost or overtaken");
            }
            System.arraycopy(message.data(), 0, payload.incoming, 0, payload.incoming.length);
        }
        return count;
    }

    private static long header(int sender, int number) {
        return (long) sender << Integer.SIZE | Integer.toUnsignedLong(number);
    }

    @Override
    public void verify() {
        if (follows) {
            payload.verify();
        }
    }

    @Override
    public Route route() {
        return uninterrupted(endpoint::route);
    }

    @Override
    public Map<String, Object> details() {
        return Map.of("virtual_threads", sent.length);
    }
}
