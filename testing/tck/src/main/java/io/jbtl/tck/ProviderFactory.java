package io.jbtl.tck;

import io.jbtl.spi.Route;

/** How the kit gets at the provider that it tests. The test's thread calls it. */
public interface ProviderFactory {
    /** Returns a new description of a job on the provider. The kit may set more parameters, and opens it. */
    LocalJob job(int ranks);

    /** Returns the name of the parameter that sets a rank's number of contexts. The kit asks for up to three. */
    String contextCountParameter();

    /** Returns whether a busy stream between two ranks took the path that is meant to be under test. */
    default boolean isUnderTest(Route route) {
        return true;
    }
}
