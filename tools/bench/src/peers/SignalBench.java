import io.jbtl.gpu.DeviceProxy;
import io.jbtl.gpu.DeviceRegion;
import io.jbtl.proxy.Proxy;
import io.jbtl.proxy.ProxyRegion;
import io.jbtl.proxy.ProxyRemoteRegion;
import io.jbtl.spi.Btl;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Times an 8-byte put with signal through the proxy, from a Java thread or, given the library of signal_bench.c, from a native
 * one. It prints nanoseconds: half a ping-pong, and the time for each put of a stream.
 */
public final class SignalBench {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
    private static final long PATTERN = 0x0123456789ABCDEFL;
    private static final int BURST = 10_000;

    /** Rank 0 sends a burst, and rank 1 answers with one put. */
    private interface Exchange {
        void run(long rounds, long burst) throws Throwable;
    }

    private final Proxy proxy;
    private final int rank;
    private long awaited;

    private SignalBench(Proxy proxy, int rank) {
        this.proxy = proxy;
        this.rank = rank;
    }

    public static void main(String[] args) throws Throwable {
        try (Btl btl = Btl.open();
                Proxy proxy = Proxy.start(btl)) {
            SignalBench bench = new SignalBench(proxy, btl.rank());
            if (args.length == 0) {
                bench.fromJava();
            } else {
                bench.fromC(Path.of(args[0]));
            }
        }
    }

    @SuppressWarnings({"FutureReturnValueIgnored", "ThreadPriorityCheck"}) // It waits as jbtl_wait_counter does.
    private void fromJava() throws Throwable {
        ProxyRegion region = proxy.allocate(192);
        ProxyRemoteRegion theirs = proxy.channel(0).endpoint(1 - rank).unpack(swap(region.key()));
        MemorySegment source = region.segment().asSlice(0, Long.BYTES);
        measure(source, region.segment().asSlice(64), (rounds, burst) -> {
            for (long round = 0; round < rounds; round++) {
                for (long i = 0; rank == 0 && i < burst; i++) {
                    theirs.putWithSignalAsync(64, source, theirs, 128, 1);
                }
                awaited += rank == 0 ? 1 : burst;
                while ((long) WORD.getAcquire(region.segment(), 128L) < awaited) {
                    Thread.yield();
                }
                if (rank == 1) {
                    theirs.putWithSignalAsync(64, source, theirs, 128, 1);
                }
            }
        });
        theirs.close();
        region.close();
    }

    @SuppressWarnings("restricted")
    private void fromC(Path library) throws Throwable {
        ValueLayout word = ValueLayout.JAVA_LONG;
        MethodHandle exchange = Linker.nativeLinker()
                .downcallHandle(
                        SymbolLookup.libraryLookup(library, Arena.global()).findOrThrow("exchange"),
                        FunctionDescriptor.of(word, word, word, word, word));
        try (DeviceProxy host = DeviceProxy.forHostThreads(proxy)) {
            DeviceRegion source = host.allocateHost(Long.BYTES);
            DeviceRegion target = host.allocateHost(Long.BYTES);
            DeviceRegion counter = host.allocateHost(Long.BYTES);
            long view = host.view(0)
                    .local(source)
                    .local(counter)
                    .remote(swap(target.key()))
                    .counters(swap(counter.key()))
                    .build()
                    .address();
            measure(source.segment(), target.segment(), (rounds, burst) -> {
                long status = (long) exchange.invokeExact(view, (long) rank, rounds, burst);
                if (status != 0) {
                    throw new IllegalStateException("a command ended with " + status);
                }
            });
        }
    }

    private byte[] swap(byte[] own) throws InterruptedException {
        proxy.channel(0).endpoint(1 - rank).send(0, own, 0, own.length);
        return proxy.channel(0).receive().data();
    }

    private void measure(MemorySegment source, MemorySegment target, Exchange exchange) throws Throwable {
        source.set(ValueLayout.JAVA_LONG, 0, PATTERN);
        double latency = nanos(exchange, 1000, 1) / 2000;
        double gap = nanos(exchange, 1, BURST) / BURST;
        if (target.get(ValueLayout.JAVA_LONG, 0) != PATTERN) {
            throw new IllegalStateException("the data did not arrive");
        } else if (rank == 0) {
            System.out.println("latency " + latency + "\ngap " + gap);
        }
        var _ = swap(new byte[0]);
    }

    /** Returns the median of the second half of the slices, since the first warms up. */
    private static double nanos(Exchange exchange, int rounds, int burst) throws Throwable {
        double[] slices = new double[60];
        for (int i = 0; i < slices.length; i++) {
            long start = System.nanoTime();
            exchange.run(rounds, burst);
            slices[i] = (double) (System.nanoTime() - start);
        }
        Arrays.sort(slices, slices.length / 2, slices.length);
        return slices[slices.length * 3 / 4];
    }
}
