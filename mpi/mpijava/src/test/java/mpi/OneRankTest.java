package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** MPI in a unit test: with no launcher, the JVM is a job of one rank. */
class OneRankTest {
    @BeforeEach
    void init() {
        MPI.Init(new String[0]);
    }

    @AfterEach
    void finish() {
        MPI.Finalize();
    }

    @Test
    void aRankSendsToItself() {
        int[] got = new int[4];
        MPI.COMM_WORLD.Send(new int[] {1, 2, 3}, 0, 3, MPI.INT, 0, 9);
        Status status = MPI.COMM_WORLD.Recv(got, 0, 2, MPI.INT2, MPI.ANY_SOURCE, MPI.ANY_TAG);
        assertThat(got).containsExactly(1, 2, 3, 0);
        assertThat(status.tag).isEqualTo(9);
        assertThat(status.Get_count(MPI.INT2)).isEqualTo(MPI.UNDEFINED);
        assertThat(status.Get_elements(MPI.INT2)).isEqualTo(3);
    }

    @Test
    void boundsAreInElementsOfTheArray() {
        Datatype bounds = Datatype.Struct(new int[] {1, 1}, new int[] {-3, 6}, new Datatype[] {MPI.LB, MPI.UB});
        Datatype type = Datatype.Struct(new int[] {1, 2}, new int[] {0, 1}, new Datatype[] {bounds, MPI.DOUBLE});
        assertThat(new int[] {type.Lb(), type.Ub(), type.Extent(), type.Size()}).containsExactly(-3, 6, 9, 2);
        assertThat(Datatype.Hvector(2, 1, 5, MPI.OBJECT).Extent()).isEqualTo(6);
    }

    @Test
    void aCommunicatorDoesNotOutliveFinalize() {
        Comm old = (Comm) MPI.COMM_WORLD.clone();
        MPI.Finalize();
        MPI.Init(new String[0]);
        assertThatThrownBy(() -> old.Send(new int[1], 0, 1, MPI.INT, 0, 0))
                .hasMessageContaining("before the last MPI.Finalize");
    }
}
