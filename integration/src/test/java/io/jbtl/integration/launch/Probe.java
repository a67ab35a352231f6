package io.jbtl.integration.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import io.jbtl.spi.provider.Modex;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rank that the launchers' tests start. Its first argument says how rank 1 behaves. */
final class Probe {
    private static final Duration LONG = Duration.ofMinutes(10);

    private final int rank = Integer.parseInt(System.getenv("OMPI_COMM_WORLD_RANK"));

    void main(String[] args) throws Exception {
        String mode = args[0];
        if (rank == 1 && mode.equals("never-opens")) {
            return;
        }
        if (rank == 1 && mode.equals("is-late")) {
            Thread.sleep(LONG);
        }
        if (mode.equals("reports")) {
            report(List.of(args).subList(1, args.length));
            return;
        }
        if (mode.equals("maps")) {
            try (var _ = Btl.open()) {
                mapped("/dev/shm/ucx_").forEach(this::say);
                say("open");
                Thread.sleep(LONG);
            }
        }
        if (List.of("throws", "idles").contains(mode)) {
            say("pid " + ProcessHandle.current().pid());
            say("pid " + new ProcessBuilder("sleep", "600").inheritIO().start().pid());
        }
        Bootstrap job = open();
        var _ = job.exchange(new byte[0], mode.equals("is-late") ? Duration.ofMillis(500) : LONG);
        if (rank == 1) {
            misbehave(job, mode);
        }
        if (mode.equals("is-killed")) {
            outlive(job);
        } else if (mode.equals("throws-slowly")) {
            var _ = job.exchange(new byte[0], LONG);
            System.exit(3);
        } else {
            Thread.sleep(LONG);
        }
    }

    private void misbehave(Bootstrap job, String mode) throws Exception {
        switch (mode) {
            case "throws" -> {
                Thread.ofPlatform().start(this::ignoreTheEnd);
                throw new IllegalStateException("out of cheese");
            }
            case "throws-slowly" -> {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    var _ = job.exchange(new byte[0], LONG);
                    ignoreTheEnd();
                }));
                throw new IllegalStateException("the real cause");
            }
            case "aborts" -> job.abort(7, "no input");
            case "is-killed" ->
                new ProcessBuilder("sh", "-c", "kill -KILL $PPID").start().waitFor();
            default -> {}
        }
        Thread.sleep(LONG);
    }

    private void ignoreTheEnd() {
        try {
            Thread.sleep(LONG);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private void outlive(Bootstrap job) {
        try {
            var _ = job.exchange(new byte[0], LONG);
        } catch (RuntimeException e) {
            say("survived: " + e.getMessage());
        }
    }

    private void report(List<String> arguments) throws Exception {
        for (int round = 0; round < 20; round++) {
            try (Bootstrap job = open()) {
                Modex modex = job.exchange((rank + "/" + round).getBytes(UTF_8), LONG);
                for (int peer = 0; peer < job.size(); peer++) {
                    if (!new String(modex.get(peer), UTF_8).equals(peer + "/" + round)) {
                        throw new AssertionError("wrong bytes from rank " + peer + " in round " + round);
                    }
                }
            }
        }
        Bootstrap job = open();
        say("is " + job.rank() + " on nodes "
                + IntStream.range(0, job.size()).map(job::node).boxed().toList()
                + (job.oneMachine() ? " of one machine" : " of several machines"));
        say("arguments " + String.join("|", arguments));
        say("property " + System.getProperty("probe"));
        Params.load().settings().stream()
                .filter(setting -> setting.asked() != null)
                .forEach(setting -> say(setting.name() + " " + setting.value()));
        say("input " + new String(System.in.readAllBytes(), UTF_8));
        List<String> proc = Files.readAllLines(Path.of("/proc/self/status"));
        proc.stream().filter(line -> line.startsWith("Cpus_allowed_list")).forEach(this::say);
        mapped("/libpmix.so").forEach(file -> say("library " + file));
    }

    private static Stream<String> mapped(String part) throws Exception {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(part))
                .map(line -> line.substring(line.indexOf('/')))
                .distinct();
    }

    private static Bootstrap open() {
        return BootstrapFactory.openFirst().orElseThrow();
    }

    private void say(String line) {
        System.out.println(rank + " " + line);
    }
}
