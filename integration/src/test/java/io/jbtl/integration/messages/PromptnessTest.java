package io.jbtl.integration.messages;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.messages.CheckedMessages.Form;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Endpoint;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** No message waits on a sender that has gone away, or on a receiver that sleeps. */
@Tag("slow")
class PromptnessTest {
    private static final int SIGCONT = 18;
    private static final int SIGSTOP = 19;
    private static final int BURST = 3000;
    private static final long LONGEST_SLEEP_NANOS = 10_000_000;
    private static final int ATTEMPTS = 30;
    private static final MethodHandle KILL = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("kill"),
                    FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));

    @TestFactory
    Stream<DynamicTest> prompt() {
        return new CaseMatrix(2)
                .add("a lone message leaves at once", List.of(ForcedTransport.TCP), (btl, _) -> loneMessage(btl))
                .add("a burst arrives while its sender computes", ForcedTransport.MAIN, PromptnessTest::burst)
                .add("a message ends its receiver's sleep", ForcedTransport.ALL, PromptnessTest::wakes)
                .tests();
    }

    /** The sender's whole process stops after the send, so that no timer of its can help. */
    private static void loneMessage(Btl btl) throws Exception {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint peer = CheckedMessages.next(btl);
        int mine = (int) ProcessHandle.current().pid();
        int theirs = (int) new NumberExchange(btl).swap(mine);
        mail.finish(peer);
        signal(mine, 0);
        RankSupport.barrier();
        if (btl.rank() == 0) {
            assertThat(mail.trySend(peer, Form.ARRAY, 8)).isTrue();
            signal(mine, SIGSTOP);
        } else {
            try {
                RankSupport.await(
                        mail.context, "the message of a stopped rank", () -> mail.received == 1 && isStopped(theirs));
            } finally {
                signal(theirs, SIGCONT);
            }
        }
        mail.finish(peer);
    }

    private static void burst(Btl btl, ForcedTransport transport) {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint peer = CheckedMessages.next(btl);
        for (int burst = 1; burst <= 3; burst++) {
            long due = (long) burst * BURST;
            if (btl.rank() == 0) {
                for (int i = 0; i < BURST; i++) {
                    mail.send(peer, Form.ARRAY, 8);
                }
            } else {
                RankSupport.await(mail.context, "the end of a burst", () -> mail.received == due);
            }
            RankSupport.barrier();
        }
        if (transport == ForcedTransport.TCP && btl.rank() == 0) {
            assertThat(CheckedMessages.counter(btl, peer, "batches")).isPositive();
        }
        mail.finish(peer);
    }

    /**
     * A long wait sleeps 10 ms at a time, and load can only lengthen a sleep. So a shorter one after a full one, with
     * the message behind it, was ended by the message. Load can spoil an attempt, but cannot make one pass.
     */
    private static void wakes(Btl btl, ForcedTransport transport) throws InterruptedException {
        CheckedMessages mail = new CheckedMessages(btl);
        NumberExchange swap = new NumberExchange(btl);
        Endpoint peer = CheckedMessages.next(btl);
        mail.settle(peer, transport);
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            boolean woken = false;
            if (btl.rank() == 0) {
                Thread.sleep(120 + 3 * attempt);
                mail.send(peer, Form.ARRAY, 8);
            } else {
                woken = isWoken(mail);
            }
            if (swap.swap(woken ? 1 : 0) == 1 || woken) {
                mail.finish(peer);
                return;
            }
        }
        throw new AssertionError("in " + ATTEMPTS + " attempts, no message ended a sleep");
    }

    private static boolean isWoken(CheckedMessages mail) {
        long before = 0;
        long last = 0;
        for (long had = mail.received; mail.received == had; ) {
            long start = System.nanoTime();
            if (mail.context.progressOrIdle() == 0) {
                before = last;
                last = System.nanoTime() - start;
            }
        }
        return before >= LONGEST_SLEEP_NANOS && last > LONGEST_SLEEP_NANOS / 20 && last < LONGEST_SLEEP_NANOS * 9 / 10;
    }

    private static boolean isStopped(int pid) {
        try {
            return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
                    .anyMatch(line -> line.matches("State:\\s+T.*"));
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static void signal(int pid, int signal) {
        try {
            assertThat((int) KILL.invokeExact(pid, signal)).isZero();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
