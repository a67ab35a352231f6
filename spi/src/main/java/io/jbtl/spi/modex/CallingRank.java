package io.jbtl.spi.modex;

import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.provider.Bootstrap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells {@link Btl#open()} which rank is calling, in a JVM whose launcher runs several ranks as threads. Any thread may call it. */
public final class CallingRank {
    /** One of those ranks. */
    public interface Rank {
        Bootstrap bootstrap();

        /** Returns what {@link Params#load} would, which need not be read anew for each rank. */
        default Params params() {
            return Params.load();
        }

        /** Notes a layer that must be closed if the rank ends first. No process ends with the rank, so its peers would wait for ever. */
        default void opened(Btl layer) {}

        /** Forgets such a layer, so that its memory can go. */
        default void closed(Btl layer) {}
    }

    /** The rank that the program itself has made this thread, as with {@link Bootstrap#callAsRank}. */
    public static final ScopedValue<Rank> CHOSEN = ScopedValue.newInstance();

    private static volatile @Nullable Supplier<Rank> finder;

    private CallingRank() {}

    /** {@code ofCaller} returns the rank on whose behalf the calling thread runs, or throws. */
    public static void install(Supplier<Rank> ofCaller) {
        finder = ofCaller;
    }

    /** Returns null if this process is a single rank. */
    public static @Nullable Rank current() {
        Supplier<Rank> installed = finder;
        return CHOSEN.isBound() ? CHOSEN.get() : installed == null ? null : installed.get();
    }
}
