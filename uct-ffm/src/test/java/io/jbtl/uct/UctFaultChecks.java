package io.jbtl.uct;

import static io.jbtl.uct.IfacePair.ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Misuse and failure give errors, never a crash. Run by {@link RealUcxTest}. */
public final class UctFaultChecks {
    private static final int LARGE = 32 << 20;

    private final long buffer = Arena.global().allocate(LARGE).address();

    public void aHandlersExceptionComesOutOfTheCallThatRanIt() {
        for (String tl : List.of("self", "posix")) {
            try (IfacePair p = new IfacePair(tl)) {
                RuntimeException thrown = new RuntimeException("from the handler");
                p.peer.setAmHandler(1, (address, length) -> {
                    throw thrown;
                });
                assertThatThrownBy(() -> {
                            p.ep.amShort(1, 0, 0, 0);
                            p.await(() -> false);
                        })
                        .isSameAs(thrown);
                p.complete(() -> p.ep.amShort(ID, 3, 0, 0));
                assertThat(p.next()).startsWith(3);
            }
        }
    }

    public void aHandlerMayNotProgressOrClose() {
        try (IfacePair p = new IfacePair("self")) {
            for (Runnable misuse :
                    List.<Runnable>of(p.worker::progress, p.ep::close, p.iface::close, p.worker::close, p.md::close)) {
                p.iface.setAmHandler(1, (address, length) -> misuse.run());
                assertThatThrownBy(() -> p.ep.amShort(1, 0, 0, 0)).hasMessageContaining("A handler may neither");
            }
        }
    }

    public void useAfterCloseIsRefused() {
        IfacePair p = new IfacePair("posix");
        UctMemory region = p.md.alloc(64);
        UctRkey key = p.md.unpack(region.packedKey());
        // Out of order, which would be fatal in C.
        p.md.close();
        p.close();
        region.close();
        key.close();
        assertThat(p.ep.amShort(ID, 0, 0, 0)).isEqualTo(Ucs.ERR_CANCELED);
        assertThat(p.completion.isDone()).isTrue();
        for (Runnable use : List.<Runnable>of(
                p.worker::progress,
                p.iface::createEp,
                p.iface::address,
                p.iface::arm,
                p.md::tls,
                region::packedKey,
                () -> key.ptr(0),
                p.ep::address)) {
            assertThatThrownBy(use::run).isInstanceOfAny(IllegalStateException.class, UctException.class);
        }
    }

    public void abandonedMemoryOutlivesItsDomain() {
        UctMemory region;
        try (UctMd md = IfacePair.openMd("posix")) {
            region = md.alloc(64);
            RawMemory.putLong(region.address(), 42);
            region.abandon();
            region.close();
        }
        assertThat(RawMemory.getLong(region.address())).isEqualTo(42);
    }

    public void sharedMemoryWithAnotherQueueShapeIsUnreachable() {
        for (String tl : List.of("posix", "sysv")) {
            for (String key : List.of("MM_FIFO_SIZE", "MM_FIFO_ELEM_SIZE")) {
                try (IfacePair p = new IfacePair(tl)) {
                    UctIface other =
                            UctIface.open(p.peerWorker, p.md, tl, "memory", Map.of(key, "512"), (ep, status) -> {});
                    assertThat(p.iface.isReachable(other.deviceAddress(), other.address()))
                            .isFalse();
                    assertThatThrownBy(() -> p.iface.connect(other.deviceAddress(), other.address()))
                            .hasMessageContaining("UCX_MM_FIFO_SIZE");
                }
            }
        }
    }

    public void aSharedMemoryIfaceTakesBuffersOnlyForItsQueue() throws IOException {
        try (UctMd md = IfacePair.openMd("posix");
                UctWorker worker = new UctWorker()) {
            long before = mappedFromDevShm();
            UctIface.open(worker, md, "posix", "memory", Map.of("MM_FIFO_SIZE", "16"), null);
            long small = mappedFromDevShm() - before;
            assertThat(small).isBetween(16L * 8192, 32L * 8192);
            UctIface.open(worker, md, "posix", "memory", Map.of("MM_FIFO_SIZE", "16", "MM_RX_BUFS_GROW", "100"), null);
            assertThat(mappedFromDevShm() - before - small).isGreaterThan(100L * 8192);
        }
    }

    private static long mappedFromDevShm() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("/dev/shm/"))
                .map(line -> line.split("[- ]"))
                .mapToLong(range -> Long.parseLong(range[1], 16) - Long.parseLong(range[0], 16))
                .sum();
    }

    public void refusalsNameTheStep() {
        try (IfacePair p = new IfacePair("posix")) {
            ErrorHandler none = (ep, status) -> {};
            assertThatThrownBy(() -> UctIface.open(p.worker, p.md, "pigeon", "loft", Map.of(), none))
                    .hasMessageContainingAll("pigeon/loft", "No such device");
            assertThatThrownBy(() -> UctIface.open(p.worker, p.md, "posix", "memory", Map.of("IB_SL", "1"), none))
                    .hasMessageContaining("IB_SL=1");
            assertThatThrownBy(() -> p.md.register(buffer, 64)).hasMessageContaining("Unsupported");
            assertThatThrownBy(() -> p.md.unpack(new byte[3])).hasMessageContaining("Unpacking a key of posix");
            assertThatThrownBy(p.iface::createEp).hasMessageContaining("Unsupported");
            assertThat(p.iface.isReachable(new byte[0], new byte[0])).isFalse();
        }
    }

    public void aVanishedPeerIsReportedAndFailsWhatWasOutstanding() {
        for (boolean toEp : new boolean[] {false, true}) {
            try (IfacePair p = new IfacePair("tcp", toEp, Map.of())) {
                stall(p);
                p.peer.close();
                p.await(() -> !p.failedEps.isEmpty());
                assertThat(p.failedEps).containsExactly(p.ep.handle());
                assertThat(p.completion.isDone()).isTrue();
                assertThat(p.completion.status()).isNegative();
                p.completion.reset();
                assertThat(p.completion.status()).isEqualTo(Ucs.OK);
                assertThat(p.ep.amShort(ID, 0, 0, 0)).isNegative().isEqualTo(p.ep.state());
                assertThat(p.ep.check()).isEqualTo(p.ep.state());
            }
        }
    }

    public void closingDoesNotWaitForAPeerThatHasStoppedReading() {
        for (String mode : List.of("one way", "both ways", "endpoint")) {
            try (IfacePair p = new IfacePair("tcp", mode.equals("endpoint"), Map.of())) {
                if (mode.equals("both ways")) {
                    // One socket then carries both directions, and outlives the endpoint.
                    p.iface.setAmHandler(ID, (address, length) -> p.received.add(new byte[0]));
                    UctEp back = p.peer.connect(p.iface.deviceAddress(), p.iface.address());
                    p.complete(() -> back.amShort(ID, 0, 0, 0));
                    p.next();
                }
                stall(p);
                p.ep.close();
                assertThat(p.completion.isDone()).as(mode).isTrue();
                assertThat(p.completion.status()).isEqualTo(Ucs.ERR_CANCELED);
            }
        }
    }

    /** Leaves a put in flight that is larger than the sockets' buffers, with the peer no longer reading. */
    private void stall(IfacePair p) {
        p.complete(() -> p.ep.amShort(ID, 0, 0, 0));
        p.next();
        assertThat(p.ep.check()).isEqualTo(Ucs.OK);
        p.peerProgresses = false;
        assertThat(p.ep.putZcopy(buffer, LARGE, 0, buffer, 0, p.completion)).isEqualTo(Ucs.INPROGRESS);
        for (int i = 0; i < 2000; i++) {
            p.worker.progress();
        }
        assertThat(p.completion.isDone()).isFalse();
    }

    public void closingFinishesQueuedCopies() {
        try (IfacePair p = new IfacePair("cma")) {
            assertThat(p.ep.putZcopy(buffer, 4 << 20, 0, buffer + (4 << 20), 0, p.completion))
                    .isEqualTo(Ucs.INPROGRESS);
            p.ep.close();
            assertThat(p.completion.isDone()).isTrue();
            p.worker.progress();
        }
    }

    public void reopeningLeaksNoDescriptor() {
        int before = 0;
        for (int i = 0; i <= 40; i++) {
            try (IfacePair p = new IfacePair(i % 2 == 0 ? "posix" : "tcp")) {
                p.complete(() -> p.ep.amShort(ID, 0, 0, 0));
                p.next();
            }
            if (i == 1) {
                before = new File("/proc/self/fd").list().length;
            }
        }
        assertThat(new File("/proc/self/fd").list()).hasSize(before);
    }

    public void manyIfacesKeepTheirOwnHandlers() {
        try (UctMd md = IfacePair.openMd("self");
                UctWorker worker = new UctWorker()) {
            int[] last = {-1};
            for (int i = 0; i < 40; i++) {
                int number = i;
                UctIface iface =
                        UctIface.open(worker, md, "self", md.tls().getFirst().device(), Map.of(), (ep, status) -> {});
                iface.setAmHandler(i % Uct.AM_ID_MAX, (address, length) -> last[0] = number);
                iface.connect(iface.deviceAddress(), iface.address()).amShort(i % Uct.AM_ID_MAX, 0, 0, 0);
                assertThat(last[0]).isEqualTo(i);
            }
        }
    }
}
