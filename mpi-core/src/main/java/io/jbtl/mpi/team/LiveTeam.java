package io.jbtl.mpi.team;

import io.jbtl.mpi.Team;
import io.jbtl.mpi.message.Group;
import io.jbtl.mpi.message.Messenger;

/** One life of a team. */
public final class LiveTeam extends Messenger implements Team {
    LiveTeam(Group group) {
        super(group);
    }

    @Override
    public int rank() {
        return group.rank;
    }

    @Override
    public int size() {
        return group.ranks.size();
    }

    @Override
    public int worldRank(int rank) {
        return group.ranks.worldRank(checkRank(rank));
    }

    @Override
    public int level() {
        return group.level;
    }

    @Override
    public void close() {}
}
