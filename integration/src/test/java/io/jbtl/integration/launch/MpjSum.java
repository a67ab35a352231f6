package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.launch.Command.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** An MPJ program for two ranks. It is text, because this module builds without MPJ Express. */
final class MpjSum {
    static final String ARGUMENT = "it's \"a  b\"";

    private MpjSum() {}

    static Path writeInto(Path folder) throws IOException {
        String jar = System.getenv().getOrDefault("JBTL_MPJ_JAR", "/usr/share/java/mpj.jar");
        assumeTrue(Files.exists(Path.of(jar)), "needs libmpj-java");
        return Files.writeString(folder.resolve("Sum.java"), """
                import mpi.MPI;

                public class Sum {
                    public static void main(String[] args) throws Exception {
                        String[] mine = MPI.Init(args);
                        int rank = MPI.COMM_WORLD.Rank();
                        int[] sum = new int[1];
                        MPI.COMM_WORLD.Allreduce(new int[] {20 + rank}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
                        System.out.println(rank + " " + sum[0] + " " + String.join("|", mine));
                        MPI.Finalize();
                    }
                }
                """);
    }

    static void assertRan(Result result) {
        assertThat(result.succeeded().lines()).containsExactlyInAnyOrder("0 41 " + ARGUMENT, "1 41 " + ARGUMENT);
    }
}
