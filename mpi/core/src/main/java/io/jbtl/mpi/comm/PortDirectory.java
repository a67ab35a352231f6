package io.jbtl.mpi.comm;

import io.jbtl.mpi.Directory;
import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.pml.ByteMessages;
import io.jbtl.mpi.pml.Channel;
import io.jbtl.mpi.pml.MessageHeaders;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.ReceiveHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The one kind of {@link Directory}. A port's name has the rank that opened it and a number. That number gives the tags with which a
 * team's root calls the port, and with which the two roots then exchange their groups, in a world that nothing else uses.
 */
public final class PortDirectory implements Directory, ReceiveHandler {
    private static final int BRIDGE_WORLD = Integer.MAX_VALUE - 1;
    private static final int MOST_CHARS = 4096;
    private static final String PREFIX = "jbtl-port:";

    /** The kinds of messages. A question has its number and two strings. An answer has that number, a yes or no, and a string. */
    private static final int IS_OPEN = 0;

    private static final int PUBLISH = 1;
    private static final int UNPUBLISH = 2;
    private static final int LOOK_UP = 3;
    private static final int ANSWER = 4;

    private final ProgressEngine engine;
    private final CommunicatorRegistry teams;
    private final ByteMessages messages;
    private final Set<String> ports = ConcurrentHashMap.newKeySet();
    private final AtomicInteger portsOpened = new AtomicInteger();
    private final Map<String, String> names = new HashMap<>();
    private final Map<Integer, Optional<String>> answers = new HashMap<>();
    private int questions;

    public PortDirectory(ProgressEngine engine, CommunicatorRegistry teams) {
        this.engine = engine;
        this.teams = teams;
        messages = new ByteMessages(engine, MessageHeaders.DIRECTORY);
        engine.context.onReceive(MessageHeaders.DIRECTORY, this);
    }

    @Override
    public String openPort() {
        String port = PREFIX + teams.world().rank() + ":" + portsOpened.getAndIncrement();
        ports.add(port);
        return port;
    }

    @Override
    public boolean closePort(String port) {
        return ports.remove(port);
    }

    /** Returns the port's rank or its number, as field 1 or 2. */
    private static int field(String port, int field) {
        return Integer.parseInt(port.split(":", -1)[field]);
    }

    @Override
    public @Nullable Intercommunicator accept(Team team, String port, int root) {
        boolean isOpen = team.rank() == root && ports.contains(String.valueOf(port));
        return join(team, root, isOpen, port, Team.ANY_SOURCE);
    }

    @Override
    public @Nullable Intercommunicator connect(Team team, String port, int root) {
        boolean wellFormed = team.rank() == root && String.valueOf(port).matches(PREFIX + "\\d{1,9}:\\d{1,9}");
        int owner = wellFormed ? field(port, 1) : 0;
        boolean isOpen = wellFormed
                && owner < teams.world().size()
                && ask(owner, IS_OPEN, port, "").isPresent();
        return join(team, root, isOpen, port, owner);
    }

    private @Nullable Intercommunicator join(Team team, int root, boolean isOpen, String port, int otherRoot) {
        boolean[] atRoot = {isOpen};
        team.bcast(Span.of(atRoot), root);
        if (!atRoot[0]) {
            return null;
        } else if (team.rank() != root) {
            return team.join(root, null, 0, 0);
        }
        Team bridge = teams.world(BRIDGE_WORLD);
        int tag = field(port, 2);
        Status caller = Status.create();
        if (otherRoot == Team.ANY_SOURCE) {
            bridge.recv(Span.empty(), Team.ANY_SOURCE, 2 * tag, caller);
        } else {
            bridge.send(Span.empty(), otherRoot, 2 * tag);
        }
        return team.join(root, bridge, otherRoot == Team.ANY_SOURCE ? caller.source() : otherRoot, 2 * tag + 1);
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
            String answer = answer(kind, in.readUTF(), in.readUTF());
            messages.send(from, ANSWER, out -> {
                out.writeInt(question);
                out.writeBoolean(answer != null);
                out.writeUTF(String.valueOf(answer));
            });
        });
    }

    private @Nullable String answer(long kind, String key, String value) {
        return switch ((int) kind) {
            case IS_OPEN -> ports.contains(key) ? "" : null;
            case PUBLISH -> names.putIfAbsent(key, value) == null ? "" : null;
            case UNPUBLISH -> names.remove(key, value) ? "" : null;
            default -> names.get(key);
        };
    }
}
