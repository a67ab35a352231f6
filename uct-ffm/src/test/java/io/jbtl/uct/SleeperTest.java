package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SleeperTest {
    private static final long LONG = 20_000_000_000L;

    @Test
    void aWakeUpIsKeptForTheNextSleepAndNoLonger() {
        try (Sleeper sleeper = new Sleeper()) {
            sleeper.wake();
            sleeper.wake();
            assertThat(sleeper.sleep(LONG)).isTrue();
            assertThat(sleeper.sleep(1_000_000)).isFalse();
        }
    }

    @Test
    void anotherThreadEndsTheSleep() throws InterruptedException {
        try (Sleeper sleeper = new Sleeper()) {
            Thread waker = Thread.ofPlatform().start(sleeper::wake);
            assertThat(sleeper.sleep(LONG)).isTrue();
            waker.join();
        }
    }

    @Test
    void onlyDescriptorsThatWereAddedEndTheSleep() {
        int[] fds = IntStream.range(0, 20)
                .map(i -> (int) Native.call(Native.libc("eventfd"), i == 10 ? 1 : 0, 0, 0))
                .toArray();
        try (Sleeper sleeper = new Sleeper()) {
            IntStream.of(fds).forEach(sleeper::add);
            sleeper.remove(fds[3]);
            assertThat(sleeper.sleep(LONG)).isTrue();
            sleeper.remove(fds[10]);
            assertThat(sleeper.sleep(0)).isFalse();
        } finally {
            IntStream.of(fds).forEach(fd -> Native.call(Native.libc("close"), fd, 0, 0));
        }
    }

    @Test
    void aLateWakeUpDoesNotReachTheNextOwnerOfTheDescriptor() {
        Sleeper closed = new Sleeper();
        closed.close();
        try (Sleeper next = new Sleeper()) {
            closed.wake();
            closed.close();
            assertThat(next.sleep(0)).isFalse();
        }
        assertThatIllegalStateException().isThrownBy(() -> closed.sleep(0));
    }
}
