package io.jbtl.mpi.pml;

import io.jbtl.spi.Fragment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Carries the core's own messages of any length, under one tag. They keep their place among a channel's other messages, and need no
 * receive. A fragment's header has the message's kind in the high half, and the bytes that are yet to come in the low. Callers hold the
 * progress lock.
 */
public final class ByteMessages {
    private static final int MAX_BYTES = 64 << 20;

    /** Writes a message. */
    public interface Writer {
        void write(DataOutputStream out) throws IOException;
    }

    /** It runs in a handler. It throws if the message is malformed. */
    public interface Reader {
        void read(Channel from, DataInputStream in) throws IOException;
    }

    private final ProgressEngine engine;
    private final int tag;
    private final Map<Channel, ByteArrayOutputStream> partial = new HashMap<>();

    public ByteMessages(ProgressEngine engine, int tag) {
        this.engine = engine;
        this.tag = tag;
    }

    public static byte[] encode(Writer writer) {
        var bytes = new ByteArrayOutputStream();
        try {
            writer.write(new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static long kindOf(Fragment fragment) {
        return fragment.header() >>> 32;
    }

    public void send(Channel to, int kind, Writer writer) {
        to.submit(new Outgoing(to, kind, encode(writer)));
    }

    /** Takes a fragment and, if it is the last of its message, has that read. */
    public void receive(Fragment fragment, Reader reader) {
        Channel from = engine.channels.to(fragment.source(), fragment.endpoint().level());
        ByteArrayOutputStream bytes = partial.computeIfAbsent(from, _ -> new ByteArrayOutputStream());
        bytes.writeBytes(fragment.toByteArray());
        if ((int) fragment.header() != 0 && bytes.size() <= MAX_BYTES) {
            return;
        }
        partial.remove(from);
        try {
            if (bytes.size() > MAX_BYTES) {
                throw new IOException("it has more than " + MAX_BYTES + " bytes");
            }
            reader.read(from, new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        } catch (IOException e) {
            engine.context.declareFailed(
                    from.rank, "it sent a message with the tag " + tag + " that this rank cannot read: " + e);
        }
    }

    private final class Outgoing extends ListItem implements QueuedMessage {
        private final Channel channel;
        private final long kind;
        private final byte[] bytes;
        private int position;

        Outgoing(Channel channel, int kind, byte[] bytes) {
            this.channel = channel;
            this.kind = kind;
            this.bytes = bytes;
        }

        @Override
        public boolean emit() {
            do {
                int length = Math.min(channel.eagerLimit, bytes.length - position);
                long header = kind << 32 | (bytes.length - position - length);
                if (channel.endpoint
                        .trySend(tag, header, bytes, position, length)
                        .shouldRetry()) {
                    return false;
                }
                position += length;
            } while (position < bytes.length);
            return true;
        }
    }
}
