package io.jbtl.mpi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectsTest {
    private record Point(int x, double y, String name, Object more) implements Serializable {}

    private record Unwritable(int x) {}

    /** One value of it cannot be made on rank 2. */
    private record Homebound(String thread) implements Serializable {
        Homebound {
            if (thread.equals("not on rank 2")
                    && Thread.currentThread().getName().equals("rank 2")) {
                throw new IllegalStateException("not here");
            }
        }
    }

    private record Resolved(int x) implements Serializable {
        private Object readResolve() {
            return "resolved";
        }
    }

    @Test
    void everyKindOfValueArrivesEqual() {
        List<Object> values = Arrays.asList(
                null,
                1,
                2L,
                'c',
                (byte) 3,
                (short) 4,
                5f,
                -0.0,
                true,
                false,
                "",
                "a lone \ud800",
                new byte[0],
                new boolean[] {true},
                new double[100_000],
                new long[] {7},
                new int[][] {{1}, {}},
                new Point(1, 2, "p", null),
                new Point(1, 2, "p", new Point(3, 4, null, 5L)),
                new Point(1, 2, "long".repeat(9999), null),
                new Point(1, 2, "p", List.of(6)),
                Map.of("k", int.class),
                new ArrayList<>(Arrays.asList(1, null, "a")),
                new ArrayList<>(List.of(List.of())),
                new HashMap<>(Map.of("a", 1, 2L, new Point(1, 2, "p", null))));
        Mpi.run(2, team -> {
            for (Object value : values) {
                team.objects().send(value, team.rank() == 0 ? 1 : Team.PROC_NULL, 5);
                Object got = team.objects().recv(Object.class, team.rank() == 1 ? Team.ANY_SOURCE : Team.PROC_NULL, 5);
                assertThat(got).isEqualTo(team.rank() == 1 ? value : null);
            }
            assertThat(team.objects().<Object>allgather(new Resolved(1)).get(1 - team.rank()))
                    .isEqualTo("resolved");
            return null;
        });
    }

    /** Joining strings does not commute, and so shows the order. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5, 8})
    void collectivesKeepTheOrderOfTheRanks(int size) {
        List<String> all = IntStream.range(0, size)
                .mapToObj(rank -> (rank + ",").repeat(rank * rank * 500 + 1))
                .toList();
        Jobs.run(Jobs.plain(size), mpi -> {
            TeamObjects objects = mpi.world().objects();
            int me = mpi.world().rank();
            String mine = all.get(me);
            for (int root = 0; root < size; root++) {
                assertThat(objects.bcast(String.class, me == root ? mine : null, root))
                        .isEqualTo(all.get(root));
                assertThat(objects.scatter(String.class, me == root ? all : null, root))
                        .isEqualTo(mine);
                assertThat(objects.gather(mine, root)).isEqualTo(me == root ? all : List.of());
                assertThat(objects.reduce(mine, String::concat, root))
                        .isEqualTo(me == root ? String.join("", all) : null);
            }
            assertThat(objects.allgather(mine)).isEqualTo(all);
            assertThat(objects.alltoall(
                            all.stream().map(theirs -> mine + theirs).toList()))
                    .isEqualTo(all.stream().map(theirs -> theirs + mine).toList());
            assertThat(objects.allreduce(mine, String::concat)).isEqualTo(String.join("", all));
            assertThat(objects.scan(mine, String::concat)).isEqualTo(String.join("", all.subList(0, me + 1)));
        });
    }

    @Test
    void aFaultOnOneRankFailsTheCallOnAllAndLeavesTheTeamUsable() {
        Mpi.run(4, team -> {
            TeamObjects objects = team.objects();
            int me = team.rank();
            Object mine = me == 1 ? List.of(new Unwritable(1)) : "fine";
            Map<Runnable, String> calls = new LinkedHashMap<>();
            calls.put(() -> objects.bcast(Object.class, mine, 1), "Unwritable");
            calls.put(() -> objects.gather(mine, 0), "Unwritable");
            calls.put(() -> objects.allgather(mine), "Unwritable");
            calls.put(() -> objects.alltoall(List.of(mine, mine, mine, mine)), "Unwritable");
            calls.put(() -> objects.scan(mine, (a, _) -> a), "Unwritable");
            calls.put(() -> objects.reduce(mine, (a, _) -> a, 3), "Unwritable");
            calls.put(() -> objects.allreduce(me, (a, b) -> a / (3 - b)), "on rank 2, java.lang.ArithmeticException");
            calls.put(() -> objects.scatter(String.class, List.of("too few"), 0), "has 1");
            calls.put(
                    () -> objects.bcast(Homebound.class, me == 0 ? new Homebound("not on rank 2") : null, 0),
                    "not here");
            calls.put(
                    me == 3
                            ? () -> objects.bcast(Integer.class, null, 0)
                            : () -> objects.bcast(String.class, "text", 0),
                    "java.lang.Integer was asked for, but the object is a java.lang.String");
            calls.put(
                    me % 2 == 0
                            ? () -> objects.send(new Unwritable(1), me + 1, 0)
                            : () -> objects.recv(Object.class, me - 1, 0),
                    "Unwritable");
            calls.forEach((call, message) -> {
                assertThatThrownBy(call::run)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(message);
                assertThat(objects.allreduce(1, Integer::sum)).isEqualTo(4);
            });
            team.send(Span.of(new int[9]), me, 0);
            assertThatThrownBy(() -> objects.recv(int[].class, me, 0)).hasMessageContaining("holds no object");
            return null;
        });
    }

    @Test
    void aCodecCarriesWhatJavaCannot() {
        var paths = new ObjectCodec() {
            @Override
            public void write(Object value, OutputStream out) throws IOException {
                out.write(value.toString().getBytes(UTF_8));
            }

            @Override
            public Object read(InputStream in) throws IOException {
                return Path.of(new String(in.readAllBytes(), UTF_8));
            }
        };
        assertThat(Mpi.run(3, team -> team.objects().with(paths).allreduce(Path.of("r" + team.rank()), Path::resolve)))
                .containsOnly(Path.of("r0/r1/r2"));
    }

    /** Runs a main of this class in a JVM with one more option. */
    private static void runMain(String option, String what) throws Exception {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        option,
                        "-cp",
                        System.getProperty("java.class.path"),
                        ObjectsTest.class.getName(),
                        what)
                .redirectErrorStream(true)
                .start();
        assertThat(new String(jvm.getInputStream().readAllBytes(), UTF_8)).isEmpty();
        assertThat(jvm.waitFor()).isZero();
    }

    @Test
    void anErrorInAnOperatorReachesEveryRank() {
        Mpi.run(
                3,
                team -> assertThatThrownBy(() -> team.objects()
                                .reduce(
                                        1,
                                        (_, _) -> {
                                            throw new AssertionError("a bug");
                                        },
                                        0))
                        .hasMessageContaining("a bug"));
    }

    @Test
    void theJvmsFilterSeesSmallRecordsAndLargeOnes() throws Exception {
        runMain("-Djdk.serialFilter=!io.jbtl.mpi.ObjectsTest$Point;!java.lang.Short", "filter");
    }

    @Test
    @Tag("slow")
    void anObjectMayHaveOverTwoGibibytes() throws Exception {
        runMain("-Xmx13g", "large");
    }

    public static void main(String[] args) {
        Mpi.run(2, team -> {
            TeamObjects objects = team.objects();
            if (args[0].equals("filter")) {
                for (Object more : Arrays.asList(null, new ArrayList<>())) {
                    assertThatThrownBy(() -> objects.allgather(new Point(1, 2, "", more)))
                            .hasMessageContaining("REJECTED");
                }
                assertThatThrownBy(() -> objects.allgather((short) 1)).hasMessageContaining("REJECTED");
                return null;
            }
            long[] large = team.rank() == 0 ? new long[(1 << 28) + 9] : null;
            for (int i = 0; large != null && i < large.length; i += 4099) {
                large[i] = i;
            }
            long[] got = (long[])
                    objects.bcast(Point.class, new Point(0, 0, "", large), 0).more();
            assertThat(got.length).isEqualTo((1 << 28) + 9);
            assertThat(IntStream.range(0, got.length).allMatch(i -> got[i] == (i % 4099 == 0 ? i : 0)))
                    .isTrue();
            return null;
        });
    }
}
