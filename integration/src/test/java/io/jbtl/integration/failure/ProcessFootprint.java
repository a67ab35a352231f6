package io.jbtl.integration.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * What this process holds. The heap must be of fixed size and touched at the start, so that it does not move the rest.
 *
 * @param heap live bytes after a full collection
 * @param resident resident bytes that are the process's own, which includes every native allocation in use
 * @param shared the bytes of shared mappings
 */
record ProcessFootprint(long heap, long resident, long shared, long descriptors, long threads) {
    static final String[] JVM_OPTIONS = {
        "-J-Xms64m", "-J-Xmx64m", "-J-XX:+AlwaysPreTouch", "-J-XX:+UseSerialGC", "-J-XX:MarkSweepDeadRatio=0"
    };

    private static final long HEAP_NOISE = 256 << 10;

    /** The compiler's own memory, and the pages that malloc cannot give back because a part of each is in use. */
    private static final long RESIDENT_NOISE = 8 << 20;

    static ProcessFootprint now() {
        releaseUnusedMemory();
        System.gc();
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getCollectionUsage() != null)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
            long shared = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .map(line -> line.split("[- ]", 3))
                    .filter(fields -> fields[2].charAt(3) == 's')
                    .mapToLong(fields -> Long.parseLong(fields[1], 16) - Long.parseLong(fields[0], 16))
                    .sum();
            return new ProcessFootprint(
                    heap, field(status, "RssAnon:") << 10, shared, descriptors.count(), field(status, "Threads:"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * The rings of ranks that share a JVM are freed by a thread of the JDK's, soon after a collection, and malloc then keeps their pages for
     * reuse. Either would count as growth, by an amount that depends on when the collector last ran.
     */
    private static void releaseUnusedMemory() {
        System.gc();
        try {
            Thread.sleep(200);
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "systemTrimNativeHeap",
                            null,
                            null);
        } catch (InterruptedException | JMException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long field(List<String> status, String name) {
        String line =
                status.stream().filter(l -> l.startsWith(name)).findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", ""));
    }

    void assertFlatSince(ProcessFootprint before, String what) {
        String change = what + ": " + before + " -> " + this;
        System.out.println(change);
        assertThat(heap - before.heap).as(change).isLessThan(HEAP_NOISE);
        assertThat(resident - before.resident).as(change).isLessThan(RESIDENT_NOISE);
        assertThat(shared).as(change).isLessThanOrEqualTo(before.shared);
        assertThat(descriptors).as(change).isLessThanOrEqualTo(before.descriptors);
        assertThat(threads).as(change).isLessThanOrEqualTo(before.threads + 2); // Compiler threads come and go.
    }

    @Override
    public String toString() {
        return "heap %d KiB, resident %d KiB, shared %d KiB, %d descriptors, %d threads"
                .formatted(heap >> 10, resident >> 10, shared >> 10, descriptors, threads);
    }
}
