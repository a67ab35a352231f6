package io.jbtl.mpi.message;

import io.jbtl.mpi.internal.Counter;
import io.jbtl.spi.BtlException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A rank's mailboxes by key, and the ids of its teams. Each rank picks its own id for a team and tells the members, so
 * creations never compete for one.
 *
 * <pre>
 * 0 | generation (15) | id (16)    a team. Each life has the next generation; an id that has used them all is retired
 * 1 | number (31)                  a numbered world, whose mailbox opens when it is first named
 * </pre>
 */
public final class Mailboxes {
    /** What one generation adds to a key. */
    public static final int GENERATION = 1 << 16;

    public static final int MAX_IDS = GENERATION;

    private static final int RECENT = 256;

    private final Engine engine;
    private final Map<Integer, Mailbox> numbered = new HashMap<>();
    private final @Nullable Mailbox[] recentNumbered = new Mailbox[RECENT];
    private final ArrayDeque<Integer> freeIds = new ArrayDeque<>();
    private @Nullable Mailbox[] byId = new Mailbox[16];

    /** The key of each id's present or next life; negative once it has had its last. */
    private int[] keys = new int[16];

    private int ids;
    private boolean shut;

    Mailboxes(Engine engine) {
        this.engine = engine;
    }

    /** Returns the mailbox that a message names, or null if that life of the team is over. */
    @Nullable
    Mailbox find(int key) {
        if (key < 0) {
            return shut ? null : numbered(key);
        }
        int id = key & (MAX_IDS - 1);
        Mailbox mailbox = id < byId.length ? byId[id] : null;
        return mailbox != null && mailbox.key() == key ? mailbox : null;
    }

    public Mailbox numbered(int number) {
        int key = number | Integer.MIN_VALUE;
        Mailbox mailbox = recentNumbered[key & (RECENT - 1)];
        if (mailbox == null || mailbox.key() != key) {
            mailbox = numbered.computeIfAbsent(key, _ -> new Mailbox(engine, key));
            recentNumbered[key & (RECENT - 1)] = mailbox;
        }
        return mailbox;
    }

    /** Returns an unused id, or -1 if there is none. */
    public int takeId() {
        if (freeIds.isEmpty() && ids == MAX_IDS) {
            return -1;
        }
        engine.counters.add(Counter.TEAM_IDS_IN_USE, 1);
        if (!freeIds.isEmpty()) {
            return freeIds.pop();
        }
        if (ids == keys.length) {
            keys = Arrays.copyOf(keys, ids * 2);
            byId = Arrays.copyOf(byId, ids * 2);
        }
        keys[ids] = ids;
        return ids++;
    }

    /** Gives an id back: for another team if its teardown was clean, and otherwise for none. */
    public void returnId(int id, boolean clean) {
        engine.counters.add(Counter.TEAM_IDS_IN_USE, -1);
        if (hasLivesLeft(id)) {
            keys[id] += GENERATION; // Peers may have begun a life that this rank only reserved.
        }
        if (clean && hasLivesLeft(id)) {
            freeIds.push(id);
        } else {
            engine.counters.add(Counter.TEAM_IDS_RETIRED, 1);
        }
    }

    public boolean hasLivesLeft(int id) {
        return keys[id] >= 0;
    }

    /** Starts to take the messages of an id's next life. */
    public Mailbox open(int id) {
        Mailbox mailbox = new Mailbox(engine, keys[id]);
        byId[id] = mailbox;
        return mailbox;
    }

    /**
     * Stops taking an id's messages. If the life was {@code lived}, and not only reserved, its key never comes back.
     */
    public void close(int id, boolean lived) {
        Mailbox mailbox = byId[id];
        byId[id] = null;
        if (lived) {
            keys[id] += GENERATION;
        }
        if (mailbox != null) {
            mailbox.discardAll();
        }
    }

    List<Mailbox> all() {
        List<Mailbox> all = new ArrayList<>(numbered.values());
        for (Mailbox mailbox : byId) {
            if (mailbox != null) {
                all.add(mailbox);
            }
        }
        return all;
    }

    void failReceives(Predicate<Receive> which, BtlException cause) {
        all().forEach(mailbox -> mailbox.failReceives(which, cause));
    }

    /** Fails every receive, and refuses every message from now on. */
    void shutAll(BtlException cause) {
        List<Mailbox> all = all();
        shut = true;
        Arrays.fill(byId, null);
        for (Mailbox mailbox : all) {
            mailbox.failReceives(_ -> true, cause);
            mailbox.discardAll();
        }
    }
}
