package io.jbtl.integration.messages;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.UcxVersion;
import io.jbtl.integration.messages.CheckedMessages.Form;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Endpoint;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Closing gives back all that opening took, and messages take nothing. */
class ResourcesTest {
    private static final int REOPENINGS = 3;
    private static final int MESSAGES = 3000;
    private static final int MAX_ROUNDS = 300;

    @TestFactory
    Stream<DynamicTest> reopens() {
        CaseMatrix matrix = new CaseMatrix(2);
        for (ForcedTransport transport :
                List.of(ForcedTransport.POSIX_RINGS, ForcedTransport.SYSV_RINGS, ForcedTransport.TCP_WIRED_BY_POSIX)) {
            matrix.addUnopened("open and close leave nothing over " + transport, params -> reopen(params, transport));
        }
        return matrix.tests();
    }

    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> allocatesNothing() {
        return new CaseMatrix(2)
                .add("the steady state allocates nothing", ForcedTransport.MAIN, (btl, _) -> steadyState(btl))
                .launch(JobLaunch::optimized)
                .tests(UcxVersion.RECENT);
    }

    private static void reopen(Params.Builder builder, ForcedTransport transport) throws IOException {
        transport.params().forEach(builder::set);
        use(builder.build());
        Map<String, Long> after = held();
        for (int i = 0; i < REOPENINGS; i++) {
            use(builder.build());
        }
        // A leak grows with each opening, whereas a thread of the JVM's own may come and go.
        held().forEach((what, count) -> assertThat(count).as(what).isLessThan(after.get(what) + REOPENINGS));
    }

    private static void use(Params params) {
        try (Btl btl = Btl.builder().params(params).open()) {
            CheckedMessages mail = new CheckedMessages(btl);
            Endpoint peer = CheckedMessages.next(btl);
            for (int i = 0; i < 100; i++) {
                mail.send(peer, CheckedMessages.FORMS[i % CheckedMessages.FORMS.length], i);
            }
            mail.finish(peer);
        }
    }

    private static Map<String, Long> held() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"));
                Stream<Path> threads = Files.list(Path.of("/proc/self/task"));
                Stream<String> maps = Files.lines(Path.of("/proc/self/maps"))) {
            return Map.of(
                    "descriptors", descriptors.count(),
                    "threads", threads.count(),
                    "shared mappings",
                            maps.filter(line -> line.contains(" rw-s ")).count());
        }
    }

    /** The JIT removes some allocation, so it is enough that a whole round comes in which neither rank has any. */
    private static void steadyState(Btl btl) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        CheckedMessages mail = new CheckedMessages(btl);
        NumberExchange swap = new NumberExchange(btl);
        Endpoint peer = CheckedMessages.next(btl);
        long allocated = 0;
        for (int round = 1; round <= MAX_ROUNDS; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < MESSAGES; i++) {
                Form form = CheckedMessages.FORMS[i % CheckedMessages.FORMS.length];
                mail.send(peer, form, i % 101 == 0 ? form.limit(peer) : i % 2 == 0 ? 8 : 200);
            }
            while (mail.received < (long) round * MESSAGES) {
                mail.context.progressOrIdle();
            }
            long mine = threads.getCurrentThreadAllocatedBytes() - before;
            allocated = mine + swap.swap(mine);
            if (allocated == 0) {
                break;
            }
        }
        assertThat(allocated).as("bytes allocated in the last round").isZero();
        mail.finish(peer);
    }
}
