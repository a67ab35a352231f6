package io.jbtl.bootstrap.pmix;

import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Joins the job of {@code mpirun}, {@code srun} or another PMIx launcher, if one started us. Any thread may call it.
 */
public final class PmixBootstrapFactory implements BootstrapFactory {
    /** Mirrors the state of libpmix, which is the process's. */
    private static @Nullable PmixBootstrap job;

    private static volatile Runnable beforeLeaving = () -> {};

    /** Has the JVM's end run {@code action} while the job can still be aborted: shutdown hooks run in no order. */
    public static void beforeLeaving(Runnable action) {
        beforeLeaving = action;
    }

    @Override
    public int priority() {
        return 10;
    }

    @Override
    public Optional<Bootstrap> open() {
        boolean launched = System.getenv("PMIX_RANK") != null && System.getenv("PMIX_NAMESPACE") != null;
        return launched ? Optional.of(join()) : Optional.empty();
    }

    private static synchronized PmixBootstrap join() {
        if (job == null) {
            PmixBootstrap joined = new PmixBootstrap(new PmixClient(PmixLibrary.load(PmixLibraryFinder.candidates())));
            job = joined;
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(
                            () -> {
                                beforeLeaving.run();
                                joined.leave();
                            },
                            "jbtl-pmix-leave"));
        }
        return job;
    }
}
