package io.jbtl.mpi.diagnosis;

import io.jbtl.mpi.pml.ByteMessages;
import io.jbtl.mpi.pml.ByteMessages.Reader;
import io.jbtl.mpi.pml.ByteMessages.Writer;
import io.jbtl.mpi.pml.Channel;
import io.jbtl.mpi.pml.MessageHeaders;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Fragment;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries the tools' own messages, each to the reader of its kind. */
final class ToolMessages {
    private static final List<Kind> KINDS = List.of(Kind.values());

    enum Kind {
        /** It has no content, and only lets a rank without the check say so. */
        CHECKING("--check"),
        SEND_NOTE("--check"),
        RECEIVE_NOTE("--check"),
        QUESTION("--check"),
        ANSWER("--check"),
        PROFILE("--profile"),
        TRACE("--trace");

        /** The option that turns its tool on. */
        final String option;

        Kind(String option) {
            this.option = option;
        }
    }

    private final ByteMessages messages;
    private final Map<Kind, Reader> readers = new HashMap<>();
    private final MissingTools missing;

    ToolMessages(ProgressEngine engine, Btl btl) {
        this.messages = new ByteMessages(engine, MessageHeaders.TOOL);
        this.missing = new MissingTools(btl);
        engine.context.onReceive(MessageHeaders.TOOL, this::receive);
    }

    void on(Kind kind, Reader reader) {
        readers.put(kind, reader);
    }

    /** Reads the length of a list, each of whose elements takes at least a byte. */
    static int readCount(DataInputStream in) throws IOException {
        int count = in.readInt();
        if (count < 0 || count > in.available()) {
            throw new IOException("a list of " + count);
        }
        return count;
    }

    static int readIndex(DataInputStream in, int length) throws IOException {
        int index = in.readInt();
        if (index < 0 || index >= length) {
            throw new IOException("an index of " + index);
        }
        return index;
    }

    void send(Channel to, Kind kind, Writer writer) {
        messages.send(to, KINDS.indexOf(kind), writer);
    }

    static @Nullable Kind kindOf(Fragment fragment) {
        long index = ByteMessages.kindOf(fragment);
        return index < KINDS.size() ? KINDS.get((int) index) : null;
    }

    private void receive(Fragment fragment) {
        Reader reader = readers.get(kindOf(fragment));
        if (reader == null) {
            missing.onReceive(fragment);
        } else {
            messages.receive(fragment, reader);
        }
    }
}
