package io.jbtl.mpi.collective;

import java.util.ArrayList;
import java.util.List;

/**
 * What one rank does in one collective: rounds of messages, with copies in between. It names no memory, so it is
 * computed once and run again and again. A round has at most one receive that combines.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Plan(Step[] steps, long tempBytes) {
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

    record Step(Kind kind, int peer, Area from, Area to) {}

    static final class Builder {
        private final List<Step> steps = new ArrayList<>();
        private long tempBytes;
        private boolean roundOpen;

        Area temp(long bytes) {
            Area area = new Area(Area.Buffer.TEMP, tempBytes, bytes);
            tempBytes += Math.ceilDiv(bytes, Long.BYTES) * Long.BYTES;
            return area;
        }

        void send(int peer, Area from) {
            message(new Step(Kind.SEND, peer, from, Area.NONE));
        }

        void receive(int peer, Area to) {
            message(new Step(Kind.RECEIVE, peer, Area.NONE, to));
        }

        void combine(int peer, boolean theirsFirst, Area mine, Area to) {
            message(new Step(theirsFirst ? Kind.COMBINE_THEIRS_FIRST : Kind.COMBINE_MINE_FIRST, peer, mine, to));
        }

        private void message(Step step) {
            steps.add(step);
            roundOpen = true;
        }

        /** Copies all of {@code from} to the start of {@code to}. */
        void copy(Area from, Area to) {
            Area target = to.slice(0, from.bytes());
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
                steps.add(new Step(Kind.AWAIT, 0, Area.NONE, Area.NONE));
                roundOpen = false;
            }
        }

        Plan build() {
            await();
            return new Plan(steps.toArray(Step[]::new), tempBytes);
        }
    }
}
