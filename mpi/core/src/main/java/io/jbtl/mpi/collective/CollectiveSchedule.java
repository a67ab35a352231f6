package io.jbtl.mpi.collective;

import java.util.ArrayList;
import java.util.List;

/**
 * What one rank does in one collective: rounds of messages, with copies in between. It names no memory, so it is
 * computed once and run again and again. A round has at most one receive that combines.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record CollectiveSchedule(Step[] steps, long tempBytes) {
    enum Kind {
        SEND,
        RECEIVE,
        /** Receives operands, which go on the left of the local ones. */
        COMBINE_THEIRS_FIRST,
        COMBINE_MINE_FIRST,
        COPY,
        /** Ends a round: waits for all messages so far. */
        AWAIT
    }

    record Step(Kind kind, int peer, BufferRange from, BufferRange to) {}

    static final class Builder {
        private final List<Step> steps = new ArrayList<>();
        private long tempBytes;
        private boolean roundOpen;

        BufferRange temp(long bytes) {
            BufferRange area = new BufferRange(BufferRange.Buffer.TEMP, tempBytes, bytes);
            tempBytes += Math.ceilDiv(bytes, Long.BYTES) * Long.BYTES;
            return area;
        }

        void send(int peer, BufferRange from) {
            message(new Step(Kind.SEND, peer, from, BufferRange.NONE));
        }

        void receive(int peer, BufferRange to) {
            message(new Step(Kind.RECEIVE, peer, BufferRange.NONE, to));
        }

        void combine(int peer, boolean theirsFirst, BufferRange mine, BufferRange to) {
            message(new Step(theirsFirst ? Kind.COMBINE_THEIRS_FIRST : Kind.COMBINE_MINE_FIRST, peer, mine, to));
        }

        private void message(Step step) {
            steps.add(step);
            roundOpen = true;
        }

        /** Copies all of {@code from} to the start of {@code to}. */
        void copy(BufferRange from, BufferRange to) {
            BufferRange target = to.slice(0, from.bytes());
            if (from.bytes() == 0 || from.equals(target)) {
                return;
            }
            Step last = steps.isEmpty() ? null : steps.getLast();
            if (last != null
                    && last.kind == Kind.COPY
                    && last.from.isFollowedBy(from)
                    && last.to.isFollowedBy(target)) {
                steps.set(steps.size() - 1, new Step(Kind.COPY, 0, last.from.plus(from), last.to.plus(target)));
            } else {
                steps.add(new Step(Kind.COPY, 0, from, target));
            }
        }

        void await() {
            if (roundOpen) {
                steps.add(new Step(Kind.AWAIT, 0, BufferRange.NONE, BufferRange.NONE));
                roundOpen = false;
            }
        }

        CollectiveSchedule build() {
            await();
            return new CollectiveSchedule(steps.toArray(Step[]::new), tempBytes);
        }
    }
}
