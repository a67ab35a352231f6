package io.jbtl.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.progress.CompletionQueue;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What the layer checks before any provider sees a call. */
class MessageApiTest {
    private static final byte[] BYTES = {1, 2, 3, 4, 5, 6, 7, 8};

    private final StubComponent stub = StubComponent.reachingAll("stub");
    private final Btl btl = open();
    private final Context context = btl.context(0);
    private final Endpoint peer = context.endpoint(1);
    private final List<Long> headers = new ArrayList<>();

    private Btl open() {
        StubBootstrap job = new StubBootstrap();
        job.params.set("btl_base_close_timeout", "50ms");
        Btl opened = job.open(stub);
        opened.context(0).onReceive(0, fragment -> headers.add(fragment.header()));
        return opened;
    }

    @Test
    void numbersOutOfRangeAreRefused() {
        for (int tag : new int[] {-1, 256, Integer.MIN_VALUE}) {
            assertThatIllegalArgumentException().isThrownBy(() -> peer.trySend(tag, 0, BYTES, 0, 8));
            assertThatIllegalArgumentException().isThrownBy(() -> context.onReceive(tag, _ -> {}));
            peer.send(0, 0, BYTES, 0, 8);
        }
        assertThatIllegalArgumentException().isThrownBy(() -> context.endpoint(100));
        assertThatIllegalArgumentException().isThrownBy(() -> context.endpoint(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> context.endpoint(1, 32));
        assertThatIllegalArgumentException().isThrownBy(() -> btl.context(1));
        assertThatIllegalArgumentException().isThrownBy(() -> peer.tryClaim(0, 0, -1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> peer.trySend(0, 0, BYTES, 1, 8));
        assertThatIllegalStateException().isThrownBy(() -> context.onReceive(0, _ -> {}));
        assertThatThrownBy(() -> peer.tryClaim(0, 0, 129)).hasMessageContainingAll("129", "eager_limit", "128");
        assertThat(context.progress()).isEqualTo(3);
    }

    @Test
    void arraysOfEveryNumericTypeGoThroughUnaligned() {
        List<Object> arrays = List.of(
                BYTES,
                new byte[] {9},
                new short[] {1, -2},
                new char[] {'a', 'é'},
                new int[] {3, -4},
                new long[] {5, Long.MIN_VALUE},
                new float[] {0.5f},
                new double[] {Math.PI, -0.0});
        List<Object> copies = new ArrayList<>();
        context.onReceive(1, fragment -> {
            Object sent = arrays.get((int) fragment.header());
            Object copy = Array.newInstance(sent.getClass().componentType(), Array.getLength(sent));
            fragment.getArray(3, copy, 0, Array.getLength(copy));
            copies.add(copy);
        });
        for (Object array : arrays) {
            peer.tryClaim(1, copies.size(), 19)
                    .putArray(3, array, 0, Array.getLength(array))
                    .commit();
            context.progress();
        }
        assertThat(copies).containsExactlyElementsOf(arrays);
    }

    @Test
    void bytesOfAnyArrayGoThroughByByteOffset() {
        long[] source = {0x0101010101010101L, 0x0202020202020202L};
        int[] ints = new int[3];
        boolean[] flags = new boolean[4];
        context.onReceive(1, fragment -> fragment.getBytes(0, ints, 4, 8));
        context.onReceive(2, fragment -> {
            assertThatIndexOutOfBoundsException().isThrownBy(() -> fragment.getBytes(0, flags, 2, 3));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> fragment.getBytes(1, flags, 0, 3));
            fragment.getBytes(0, flags, 1, 3);
        });
        assertThat(peer.trySendBytes(1, 0, source, 4, 8)).isEqualTo(Outcome.ACCEPTED);
        context.progress();
        try (Claim claim = peer.tryClaim(2, 0, 3)) {
            assertThatIndexOutOfBoundsException().isThrownBy(() -> claim.putBytes(0, source, 14, 3));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> claim.putBytes(1, source, 0, 3));
            claim.putBytes(0, source, 15, 1)
                    .putBytes(1, new boolean[] {true, false, true}, 1, 2)
                    .commit();
        }
        context.progress();
        assertThat(ints).containsExactly(0, 0x01010101, 0x02020202);
        assertThat(flags).containsExactly(false, true, false, true);
        for (long offset : new long[] {-1, 9, 1L << 32, Long.MAX_VALUE}) {
            assertThatIndexOutOfBoundsException().isThrownBy(() -> peer.trySendBytes(1, 0, source, offset, 8));
        }
        assertThatIllegalArgumentException().isThrownBy(() -> peer.trySendBytes(1, 0, new String[1], 0, 0));
        assertThat(context.progress()).isZero();
    }

    /** Stands for a heap that is still full while the layer describes what a callback threw. */
    private static final class StillOutOfMemory extends OutOfMemoryError {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            throw new OutOfMemoryError();
        }
    }

    @Test
    void aCallbackThatRunsOutOfMemoryFailsOneProgressAndLosesNothingElse() {
        context.onReceive(1, _ -> {
            throw new StillOutOfMemory();
        });
        peer.send(1, 0, BYTES, 0, 8);
        assertThat(describe(context::progress)).contains("StillOutOfMemory");
        Completion failing = _ -> {
            throw new StillOutOfMemory();
        };
        assertThat(peer.trySend(0, 5, MemorySegment.NULL, 0, 0, failing)).isEqualTo(Outcome.ACCEPTED);
        assertThat(peer.trySend(0, 6, MemorySegment.NULL, 0, 0, _ -> headers.add(7L)))
                .isEqualTo(Outcome.ACCEPTED);
        assertThat(describe(context::progress)).contains("StillOutOfMemory");
        assertThat(headers).containsExactly(5L, 6L, 7L);
        assertThat(context.progress()).isZero();
    }

    private static String describe(Runnable call) {
        try {
            call.run();
            return "nothing was thrown";
        } catch (BtlException e) {
            return e.getMessage();
        } catch (OutOfMemoryError e) {
            return "the error went through the provider";
        }
    }

    @Test
    void virtualThreadsWhoseWaitsAreAllShortLetOthersRun() throws InterruptedException {
        AtomicBoolean otherRan = new AtomicBoolean();
        AtomicInteger gaveUp = new AtomicInteger();
        List<Thread> busy = new ArrayList<>();
        int carriers = Runtime.getRuntime().availableProcessors();
        CountDownLatch started = new CountDownLatch(carriers);
        for (int i = 0; i < carriers; i++) {
            Context own =
                    new StubBootstrap().open(StubComponent.reachingAll("stub")).context(0);
            own.onReceive(0, _ -> {});
            Endpoint echo = own.endpoint(1);
            echo.send(0, 0, BYTES, 0, 8);
            busy.add(Thread.startVirtualThread(() -> {
                long start = System.nanoTime();
                for (boolean first = true; !otherRan.get(); first = false) {
                    echo.send(0, 0, BYTES, 0, 8);
                    own.progressOrIdle();
                    if (first) {
                        started.countDown();
                    } else if (System.nanoTime() - start > 20e9) {
                        gaveUp.incrementAndGet();
                        return;
                    }
                }
            }));
        }
        started.await();
        Thread.startVirtualThread(() -> otherRan.set(true));
        for (Thread thread : busy) {
            thread.join();
        }
        assertThat(gaveUp).hasValue(0);
    }

    @Test
    void claimsAndFragmentsKeepToTheirOwnBytes() {
        context.onReceive(1, fragment -> {
            assertThatIndexOutOfBoundsException().isThrownBy(() -> fragment.getLong(1));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> fragment.getByte(-1));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> fragment.getArray(0, new int[3], 0, 3));
            headers.add(fragment.getLong(0));
        });
        try (Claim claim = peer.tryClaim(1, 0, 8)) {
            assertThatIndexOutOfBoundsException().isThrownBy(() -> claim.putInt(5, 0));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> claim.putLong(Integer.MAX_VALUE, 0));
            assertThatIllegalArgumentException().isThrownBy(() -> claim.putArray(0, new boolean[1], 0, 1));
            claim.putLong(0, 42).commit();
            assertThatIllegalStateException().isThrownBy(claim::commit);
        }
        context.progress();
        assertThat(headers).containsExactly(42L);
    }

    @Test
    void anOpenClaimBarsOtherCallsAndOtherThreads() {
        try (Claim claim = peer.tryClaim(0, 7, 8)) {
            assertThatThrownBy(context::progress).hasMessageContaining("open claim");
            assertThatThrownBy(CompletableFuture.runAsync(claim::commit)::join).hasMessageContaining("belongs to");
            assertThatThrownBy(CompletableFuture.runAsync(btl::close)::join).hasMessageContaining("two threads");
            claim.commit();
        }
        context.progress();
        assertThat(headers).containsExactly(7L);
    }

    @Test
    void aForgottenClaimDoesNotBlockTheContext() throws InterruptedException {
        context.onReceive(1, _ -> peer.tryClaim(0, 1, 8));
        peer.send(1, 0, BYTES, 0, 8);
        assertThatThrownBy(context::progress).hasMessageContaining("with a claim open");
        Thread.ofPlatform().start(() -> peer.tryClaim(0, 2, 8)).join();
        peer.send(0, 3, BYTES, 0, 8);
        context.progress();
        assertThat(headers).containsExactly(3L);
    }

    @Test
    void outstandingCompletionsAreBoundedAndAThrowingOneLosesNoOther() {
        int[] fired = {0};
        Completion completion = _ -> {
            if (fired[0]++ == 0) {
                throw new ArithmeticException("the first");
            }
        };
        int accepted = 0;
        while (accepted <= 10_000
                && !peer.trySend(0, 0, MemorySegment.NULL, 0, 0, completion).shouldRetry()) {
            accepted++;
        }
        assertThat(accepted).isEqualTo(CompletionQueue.MAX_OUTSTANDING);
        assertThatThrownBy(context::progress).hasCauseInstanceOf(ArithmeticException.class);
        assertThat(fired[0]).isEqualTo(accepted);
        assertThat(btl.counters().get("stub"))
                .containsEntry("messages_sent", (long) accepted)
                .containsEntry("retries", 1L);
    }

    @Test
    void aFailureThatNobodyListensForIsThrownOnce() {
        context.declareFailed(1, "it is late");
        context.declareFailed(1, "it is later");
        assertThatThrownBy(context::progress).isInstanceOf(PeerException.class).hasMessage("rank 1 failed: it is late");
        assertThat(context.progress()).isZero();
    }

    @Test
    void aCloseThatTimesOutSaysWhatMayBeLostAndStillReleases() {
        stub.undelivered.add("3 messages for rank 1");
        assertThatThrownBy(btl::close).hasMessageContainingAll("btl_base_close_timeout", "3 messages for rank 1");
        assertThat(stub.calls).endsWith("closeWorker", "close");
    }
}
