package io.jbtl.spi;

import java.util.ArrayDeque;

/** Messages about attachments that the link has yet to take. There are a few for each, so they need no credits. */
final class Outbox {
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Message(int tag, long header, byte[] payload) {}

    private final Channel channel;
    private final ArrayDeque<Message> waiting = new ArrayDeque<>();

    Outbox(Channel channel) {
        this.channel = channel;
    }

    void send(int tag, long header) {
        send(tag, header, new byte[0]);
    }

    void send(int tag, long header, byte[] payload) {
        waiting.add(new Message(tag, header, payload));
        channel.activate();
        progress();
    }

    void progress() {
        while (!channel.hasEnded() && !waiting.isEmpty()) {
            Message next = waiting.element();
            if (!channel.link.trySend(next.tag, next.header, next.payload, 0, next.payload.length)) {
                return;
            }
            waiting.remove();
            channel.work++;
        }
    }

    int size() {
        return waiting.size();
    }

    void clear() {
        waiting.clear();
    }
}
