package io.jbtl.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method on each rank of a job.
 *
 * {@snippet :
 * @MpiTest(ranks = 4)
 * void everyRankGetsTheSum(Team world) {
 *     assertEquals(6, world.objects().allreduce(world.rank(), Integer::sum));
 * }
 * }
 *
 * <p>The method may take a {@link io.jbtl.mpi.Team}, an {@link io.jbtl.mpi.Mpi}, or nothing. A test of package {@code mpi} calls {@code MPI.Init} and {@code
 * MPI.Finalize} itself. Each rank has its own static fields and its own instance of the test class, and so runs the methods marked {@code BeforeAll}, {@code
 * BeforeEach}, {@code AfterEach} and {@code AfterAll} for itself. Other extensions do not reach the ranks.
 *
 * <p>The first rank to fail ends the job. The test then fails with that rank's number, and what it threw as the cause.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(MpiTestExtension.class)
public @interface MpiTest {
    /** Where ranks run. */
    enum Place {
        /** In the test's JVM, where a debugger reaches them. */
        THREADS,
        /** In a JVM each, on this machine. */
        PROCESSES,
        /** In a container each, as with {@link io.jbtl.containers.ContainerJob}. Without Docker the test is skipped. */
        CONTAINERS
    }

    /** Returns the number of ranks, from 1 to 256. */
    int ranks() default 2;

    /** Returns where they run. */
    Place in() default Place.THREADS;

    /** Returns over how many nodes containers are spread, if there are that many ranks. */
    int nodes() default 2;

    /** Returns parameters for every rank, each as {@code name=value}. */
    String[] params() default {};

    /** Returns the seconds after which the test fails, and says what each rank is waiting for. */
    int timeoutSeconds() default 60;
}
