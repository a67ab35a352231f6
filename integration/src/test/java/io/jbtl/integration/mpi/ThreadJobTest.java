package io.jbtl.integration.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.mpi.Mpi;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Mpi#run} with every provider on the class path. */
class ThreadJobTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aJobOnThreadsTakesNoNativeTransport(int ranks) {
        assertThat(Mpi.run(ranks, world -> world.route(0).domain())).containsOnly("jvm");
    }
}
