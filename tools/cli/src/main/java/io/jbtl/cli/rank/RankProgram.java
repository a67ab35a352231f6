package io.jbtl.cli.rank;

import io.jbtl.bootstrap.launch.RankInitializer;
import io.jbtl.cli.CommandFailure;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** The program that each rank of this process runs, with the arguments that the user gave. */
public record RankProgram(MpiApi api, String mainClass, List<String> arguments) {
    /** Runs {@code main} on the calling thread, and throws whatever that throws. */
    public void run(EntryPoint entry, int rank, int size) throws Throwable {
        boolean express = api == MpiApi.MPJ_EXPRESS;
        if (express) {
            ServiceLoader.load(RankInitializer.class).forEach(RankInitializer::beforeMain);
        }
        List<String> all = new ArrayList<>();
        // A line for MPJ Express's native device has three such arguments of its own.
        boolean hasThem = !express
                && arguments.size() >= 3
                && arguments.get(2).equals("native")
                && arguments.getFirst().matches("\\d+");
        if (System.getProperty(RankMain.LAUNCHER_ARGS) != null && !hasThem) {
            // MPJ Express's launcher passes the rank, the number of ranks and the device's name.
            all.addAll(List.of(Integer.toString(rank), Integer.toString(size), express ? "mxdev" : "jbtl"));
        }
        all.addAll(arguments);
        entry.run(all.toArray(new String[0]));
    }

    /** jbtl's own {@code MPI.Init} fails at once if another rank has left, so there a program may end without it. */
    public MissingCall missingCallOf(int rank) {
        return new MissingCall(rank, /* needsInit= */ api == MpiApi.MPJ_EXPRESS);
    }

    /** Returns what a throwable from {@link #run} means to the user. */
    public CommandFailure explain(Throwable thrown) {
        CommandFailure failure = CommandFailure.of(thrown);
        String missing = String.valueOf(thrown.getMessage());
        String hint = "";
        if (thrown instanceof NoClassDefFoundError && api == MpiApi.NONE && missing.startsWith("mpi/")) {
            hint = ". jbtl saw no use of MPI from the main class: give --api mpijava or --api openmpi.";
        } else if (thrown instanceof LinkageError
                && api == MpiApi.MPIJAVA
                && missing.matches(".*\\b(mpi|mpjdev|xdev)[/.].*")) {
            hint = ". A program that uses MPJ Express's internals needs --mpj.";
        } else if (api != MpiApi.NONE
                && CommandFailure.causeOf(thrown, PeerException.class) instanceof PeerException peer
                && peer.closedInOrder()
                && !String.valueOf(peer.getMessage()).contains("MPI.Finalize")) {
            // A rank that calls Finalize stays until all have.
            hint = ". Rank " + peer.rank() + " has exited, but never called MPI.Finalize.";
        }
        return new CommandFailure(failure.status(), failure.message() + hint, failure.selfExplaining());
    }
}
