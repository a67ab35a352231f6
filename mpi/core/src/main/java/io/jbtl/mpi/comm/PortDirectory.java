package io.jbtl.mpi.comm;

import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Ports;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.pml.ByteMessages;
import io.jbtl.mpi.pml.Channel;
import io.jbtl.mpi.pml.MessageHeaders;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.ReceiveHandler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The one kind of {@link Ports}. A port's name has the rank that opened it and a number. The roots of both teams ask that rank, which
 * pairs them in the order in which they came. They then exchange their groups in a world that nothing else uses.
 */
public final class PortDirectory implements Ports, ReceiveHandler {
    private static final int BRIDGE_WORLD = Integer.MAX_VALUE - 1;
    private static final int MOST_CHARS = 4096;
    private static final String PREFIX = "jbtl-port:";

    /** The kinds of messages. A question has its number and two strings. An answer has that number, a yes or no, and a string. */
    private static final int ACCEPT = 0;

    private static final int PUBLISH = 1;
    private static final int UNPUBLISH = 2;
    private static final int LOOK_UP = 3;
    private static final int CONNECT = 4;
    private static final int ANSWER = 5;

    /** A question that has yet to be answered. */
    private record Question(Channel from, int number, long kind) {}

    private final ProgressEngine engine;
    private final CommunicatorRegistry teams;
    private final ByteMessages messages;

    /** This rank's ports, each with the roots that wait at it. Those either all accept or all connect. */
    private final Map<String, Deque<Question>> ports = new HashMap<>();

    private final Map<String, String> names = new HashMap<>();
    private final Map<Integer, Optional<String>> answers = new HashMap<>();
    private int portsOpened;
    private int questions;

    public PortDirectory(ProgressEngine engine, CommunicatorRegistry teams) {
        this.engine = engine;
        this.teams = teams;
        messages = new ByteMessages(engine, MessageHeaders.DIRECTORY);
        engine.context.onReceive(MessageHeaders.DIRECTORY, this);
    }

    @Override
    public String openPort() {
        engine.enter();
        try {
            String port = PREFIX + teams.world().rank() + ":" + portsOpened++;
            ports.put(port, new ArrayDeque<>());
            return port;
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public boolean closePort(String port) {
        engine.enter();
        try {
            Deque<Question> waiting = ports.remove(port);
            if (waiting != null) {
                waiting.forEach(root -> answer(root, null));
            }
            return waiting != null;
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public @Nullable Intercommunicator accept(Team team, String port, int root) {
        return join(team, root, ACCEPT, String.valueOf(port));
    }

    @Override
    public @Nullable Intercommunicator connect(Team team, String port, int root) {
        return join(team, root, CONNECT, String.valueOf(port));
    }

    /** Returns field 1 or 2 of a port's name, or of what {@link #pair} answers. */
    private static int field(String text, int field) {
        return Integer.parseInt(text.split(":", -1)[field]);
    }

    private @Nullable Intercommunicator join(Team team, int root, int kind, String port) {
        boolean asks = team.rank() == root
                && port.matches(PREFIX + "\\d{1,9}:\\d{1,9}")
                && field(port, 1) < teams.world().size();
        String pairing = asks ? ask(field(port, 1), kind, port, "").orElse(null) : null;
        boolean[] paired = {pairing != null};
        team.bcast(Span.of(paired), root);
        if (!paired[0]) {
            return null;
        }
        var bridge = (Communicator) teams.world(BRIDGE_WORLD);
        bridge.context().interruptible = false;
        return pairing == null
                ? team.join(root, null, 0, 0)
                : team.join(root, bridge, field(pairing, 1), field(pairing, 2));
    }

    @Override
    public boolean publish(String service, String port) {
        return ask(0, PUBLISH, service, port).isPresent();
    }

    @Override
    public boolean unpublish(String service, String port) {
        return ask(0, UNPUBLISH, service, port).isPresent();
    }

    @Override
    public Optional<String> lookUp(String service) {
        return ask(0, LOOK_UP, service, "");
    }

    /** Returns nothing for a no. */
    private Optional<String> ask(int rank, int kind, String key, String value) {
        if (Math.max(key.length(), value.length()) > MOST_CHARS) {
            throw new IllegalArgumentException("a name or a port has at most " + MOST_CHARS + " characters");
        }
        engine.enter();
        try {
            int question = questions++;
            Channel channel = engine.channels.to(rank, Endpoint.NO_LEVEL);
            messages.send(channel, kind, out -> {
                out.writeInt(question);
                out.writeUTF(key);
                out.writeUTF(value);
            });
            engine.await(() -> answers.containsKey(question) || channel.ending() != null);
            Optional<String> answer = answers.remove(question);
            if (answer == null) {
                throw Objects.requireNonNull(channel.ending());
            }
            return answer;
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public void onReceive(Fragment fragment) {
        long kind = ByteMessages.kindOf(fragment);
        if (!engine.isOpen()) {
            return;
        }
        messages.receive(fragment, (from, in) -> {
            int question = in.readInt();
            if (kind == ANSWER) {
                answers.put(question, in.readBoolean() ? Optional.of(in.readUTF()) : Optional.empty());
                return;
            }
            serve(new Question(from, question, kind), in.readUTF(), in.readUTF());
        });
    }

    private void serve(Question question, String key, String value) {
        switch ((int) question.kind) {
            case PUBLISH -> answer(question, names.putIfAbsent(key, value) == null ? "" : null);
            case UNPUBLISH -> answer(question, names.remove(key, value) ? "" : null);
            case LOOK_UP -> answer(question, names.get(key));
            default -> pair(question, ports.get(key));
        }
    }

    /** Tells two roots each other's rank, and a tag that no other exchange between them has at this time. */
    private void pair(Question root, @Nullable Deque<Question> waiting) {
        if (waiting == null) {
            answer(root, null);
            return;
        }
        waiting.removeIf(other -> other.from.ending() != null);
        if (waiting.isEmpty() || waiting.getFirst().kind == root.kind) {
            waiting.add(root);
            return;
        }
        Question other = waiting.removeFirst();
        int tag = (root.from.rank < other.from.rank ? root : other).number & 0xffffff;
        answer(root, ":" + other.from.rank + ":" + tag);
        answer(other, ":" + root.from.rank + ":" + tag);
    }

    /** Null is a no. */
    private void answer(Question question, @Nullable String answer) {
        if (question.from.ending() == null) {
            messages.send(question.from, ANSWER, out -> {
                out.writeInt(question.number);
                out.writeBoolean(answer != null);
                out.writeUTF(String.valueOf(answer));
            });
        }
    }
}
