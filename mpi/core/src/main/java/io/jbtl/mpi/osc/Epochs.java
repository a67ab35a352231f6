package io.jbtl.mpi.osc;

import io.jbtl.mpi.Group;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which members a rank may access now, by a fence, a start or a lock; and whom it has exposed its own memory to. Threads may lock and
 * unlock different targets at once. This object's monitor guards what those share, and no thread waits while it holds that.
 */
final class Epochs {
    private static final int POSTED = 0;
    private static final int COMPLETED = 1;

    private enum Access {
        NONE,
        /** By {@code start}, and the target's post is not known to have come. */
        AWAITING_POST,
        STARTED,
        /** By {@code lock}, which is waiting for the target's lock or giving it up. */
        IN_TRANSITION,
        /** By {@code lockAll}, which has yet to take this target's lock. */
        LOCK_DEFERRED,
        LOCKED
    }

    private final Team team;
    private final WindowTargets targets;
    private final Access[] access;
    private final List<Request> completions = new ArrayList<>();
    private int @Nullable [] started;
    private boolean fenced;
    private boolean posted;
    private boolean lockedAll;
    private int locks;

    Epochs(Team team, WindowTargets targets) {
        this.team = team;
        this.targets = targets;
        access = new Access[team.size()];
        Arrays.fill(access, Access.NONE);
    }

    /** Returns once the target may be accessed. */
    void admit(int target) {
        Access now = access[target];
        if (now == Access.NONE || now == Access.IN_TRANSITION) {
            if (!fenced) {
                throw new IllegalStateException(
                        "no epoch is open on rank " + target + ": call fence, start or lock first");
            }
        } else if (now == Access.AWAITING_POST || now == Access.LOCK_DEFERRED) {
            acquire(target);
        }
    }

    /** Threads may race to their first access, so they take turns at the target's monitor. */
    private void acquire(int target) {
        synchronized (targets.get(target)) {
            if (access[target] == Access.AWAITING_POST) {
                var _ = team.recv(Span.empty(), target, POSTED);
                access[target] = Access.STARTED;
            } else if (access[target] == Access.LOCK_DEFERRED) {
                targets.get(target).lock(false);
                access[target] = Access.LOCKED;
            }
        }
    }

    void fence(boolean opensEpoch) {
        requireOnlyFences("a fence");
        targets.flushAll();
        team.barrier();
        fenced = opensEpoch;
    }

    void requireOnlyFences(String call) {
        require(
                locks == 0 && !lockedAll && started == null && !posted,
                call + " must wait until every lock, start and post has ended");
    }

    void post(Group origins) {
        require(!posted, "the last post has not been awaited");
        VarHandle.fullFence();
        for (int origin : ranksOf(origins)) {
            completions.add(team.irecv(Span.empty(), origin, COMPLETED));
            completions.add(team.isend(Span.empty(), origin, POSTED));
        }
        posted = true;
    }

    boolean endExposure(boolean block) {
        require(posted, "there is no post to wait for");
        for (Request completion : completions) {
            if (block) {
                completion.await();
            } else if (!completion.test()) {
                return false;
            }
        }
        completions.clear();
        posted = false;
        return true;
    }

    void start(Group members) {
        require(
                started == null && locks == 0 && !lockedAll,
                "a start must wait until the last one is complete, and every lock has ended");
        started = ranksOf(members);
        for (int target : started) {
            access[target] = Access.AWAITING_POST;
        }
        fenced = false;
    }

    void complete() {
        int[] members = started;
        if (members == null) {
            throw new IllegalStateException("there is no start to complete");
        }
        started = null;
        for (int target : members) {
            acquire(target);
            access[target] = Access.NONE;
            targets.flush(target, true);
            team.send(Span.empty(), target, COMPLETED);
        }
    }

    private int[] ranksOf(Group members) {
        int[] ranks = members.translate(IntStream.range(0, members.size()).toArray(), team.group());
        if (IntStream.of(ranks).anyMatch(rank -> rank == Group.NO_RANK)) {
            throw new IllegalArgumentException("the " + members + " is not within the window's");
        }
        return ranks;
    }

    void lock(int target, boolean exclusive) {
        synchronized (this) {
            require(
                    access[target] == Access.NONE && started == null,
                    "this rank has the target locked already, or is between start and complete");
            access[target] = Access.IN_TRANSITION;
            locks++;
            fenced = false;
        }
        try {
            targets.get(target).lock(exclusive);
        } catch (RuntimeException | Error e) {
            forgetLock(target);
            throw e;
        }
        access[target] = Access.LOCKED;
    }

    void unlock(int target) {
        synchronized (this) {
            require(isLocked(target) && !lockedAll, "this rank has not locked the target with lock");
            access[target] = Access.IN_TRANSITION;
        }
        try {
            targets.get(target).unlock();
        } finally {
            forgetLock(target);
        }
    }

    private synchronized void forgetLock(int target) {
        access[target] = Access.NONE;
        locks--;
    }

    void lockAll() {
        require(locks == 0 && !lockedAll && started == null, "lockAll must wait until every lock and start has ended");
        Arrays.fill(access, Access.LOCK_DEFERRED);
        lockedAll = true;
        fenced = false;
        acquire(team.rank()); // This rank's loads and stores need it at once.
    }

    void unlockAll() {
        require(lockedAll, "there is no lockAll to end");
        lockedAll = false;
        for (int target = 0; target < access.length; target++) {
            Access held = access[target];
            access[target] = Access.NONE;
            if (held == Access.LOCKED) {
                targets.get(target).unlock();
            }
        }
    }

    void requireLock(int target) {
        require(isLocked(target), "a flush needs a lock on its target");
    }

    void requireAnyLock() {
        require(locks != 0 || lockedAll, "a flush needs a lock");
    }

    private boolean isLocked(int target) {
        return access[target].compareTo(Access.LOCK_DEFERRED) >= 0;
    }

    private static void require(boolean met, String otherwise) {
        if (!met) {
            throw new IllegalStateException(otherwise);
        }
    }
}
