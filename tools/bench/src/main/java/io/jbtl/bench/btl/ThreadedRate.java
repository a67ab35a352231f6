package io.jbtl.bench.btl;

import static io.jbtl.bench.btl.ProxySession.uninterrupted;

import io.jbtl.bench.harness.Trial;
import io.jbtl.bench.harness.TrialBuffers;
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
    private final TrialBuffers payload;
    private final int[] sent;
    private final int[] received;
    private final boolean initiates;
    private final boolean responds;
    private int due;

    ThreadedRate(ProxySession session, int size) {
        this.session = session;
        endpoint = session.data.endpoint(session.peer);
        payload = new TrialBuffers(size);
        sent = new int[session.virtualThreads];
        received = new int[session.virtualThreads];
        initiates = session.rank() == 0;
        responds = session.rank() == session.size() - 1;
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
        if (responds && initiates) {
            threads.add(CompletableFuture.supplyAsync(() -> uninterrupted(() -> receive(count)), VIRTUAL));
        }
        for (int i = 0; initiates && i < Math.min(count, sent.length); i++) {
            int sender = i;
            int share = Math.ceilDiv(count - sender, sent.length);
            threads.add(CompletableFuture.supplyAsync(() -> uninterrupted(() -> send(sender, share)), VIRTUAL));
        }
        threads.forEach(CompletableFuture::join);
        if (!initiates) {
            var _ = uninterrupted(() -> receive(count));
        }
        var _ = session.max(0); // This barrier is the acknowledgement.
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
        if (responds) {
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
