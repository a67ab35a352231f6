package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** Two ifaces of one transport, each on its own worker, and an endpoint from the first to the second. */
final class IfacePair implements AutoCloseable {
    static final int ID = 7;

    final UctMd md;
    final UctWorker worker = new UctWorker();
    final UctWorker peerWorker = new UctWorker();
    final List<byte[]> received = new ArrayList<>();
    final List<Long> failedEps = new ArrayList<>();
    final UctCompletion completion = worker.newCompletion();
    final UctIface iface;
    final UctIface peer;
    final UctEp ep;
    boolean peerProgresses = true;

    IfacePair(String tl) {
        this(tl, false, Map.of());
    }

    IfacePair(String tl, boolean toEp, Map<String, String> config) {
        md = openMd(tl);
        String device = tl.equals("tcp") ? "lo" : md.tls().getFirst().device();
        iface = UctIface.open(worker, md, tl, device, config, (handle, status) -> failedEps.add(handle));
        peer = tl.equals("self") ? iface : UctIface.open(peerWorker, md, tl, device, config, (handle, status) -> {});
        if (peer.attr().has(Uct.IFACE_FLAG_AM_SHORT)) {
            peer.setAmHandler(ID, (address, length) -> received.add(RawMemory.bytes(address, length)));
        }
        iface.enableProgress();
        peer.enableProgress();
        assertThat(iface.isReachable(peer.deviceAddress(), peer.address())).isTrue();
        if (toEp) {
            ep = iface.createEp();
            UctEp back = peer.createEp();
            assertThat(ep.amShort(ID, 0, 0, 0)).isEqualTo(Ucs.ERR_NOT_CONNECTED);
            ep.connectToEp(peer.deviceAddress(), back.address());
            back.connectToEp(iface.deviceAddress(), ep.address());
        } else {
            ep = iface.connect(peer.deviceAddress(), peer.address());
        }
    }

    static UctMd openMd(String name) {
        return UctComponent.list().stream()
                .filter(component -> component.name().equals(name))
                .findFirst()
                .orElseThrow()
                .openMd(name);
    }

    void await(BooleanSupplier condition) {
        long deadline = System.nanoTime() + 20_000_000_000L;
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("Timed out on " + iface);
            }
            if (worker.progress() + (peerProgresses ? peerWorker.progress() : 0) == 0) {
                LockSupport.parkNanos(10_000);
            }
        }
    }

    /** Posts until accepted, and waits for {@link #completion}. */
    void complete(IntSupplier operation) {
        int[] status = new int[1];
        await(() -> (status[0] = operation.getAsInt()) != Ucs.ERR_NO_RESOURCE);
        assertThat(status[0]).isIn(Ucs.OK, Ucs.INPROGRESS);
        await(completion::isDone);
        assertThat(completion.status()).isEqualTo(Ucs.OK);
    }

    void flush() {
        complete(() -> ep.flush(Uct.FLUSH_FLAG_LOCAL, completion));
    }

    byte[] next() {
        await(() -> !received.isEmpty());
        return received.removeFirst();
    }

    @Override
    public void close() {
        worker.close();
        peerWorker.close();
        md.close();
    }
}
