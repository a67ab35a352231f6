package io.jbtl.integration.messages;

import io.jbtl.integration.harness.RankSupport;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import java.util.ArrayDeque;
import java.util.Queue;

/** Lets two ranks tell each other a number. */
final class NumberExchange {
    private static final int TAG = 9;

    private final Queue<Long> heard = new ArrayDeque<>();
    private final Context context;
    private final Endpoint peer;

    NumberExchange(Btl btl) {
        context = btl.context(0);
        context.onReceive(TAG, fragment -> heard.add(fragment.header()));
        peer = CheckedMessages.next(btl);
    }

    long swap(long mine) {
        peer.send(TAG, mine, new byte[0], 0, 0);
        RankSupport.await(context, "the other rank's number", () -> !heard.isEmpty());
        return heard.remove();
    }
}
