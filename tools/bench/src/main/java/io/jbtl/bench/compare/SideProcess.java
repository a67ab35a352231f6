package io.jbtl.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One run of scripts/peers/start. Its diagnostics are shown only if it fails. */
final class SideProcess implements AutoCloseable {
    /** Its first line may have to wait for an installation or a build. */
    private static final int FIRST_LINE_SECONDS = 600;

    private static final int LINE_SECONDS = 60;
    private static final int EXIT_SECONDS = 5;

    private final List<String> words;
    private final Path log = Files.createTempFile("jbtl-compare", ".log");
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();
    private final Process process;
    private final Thread onSignal = new Thread(this::end);
    private int patience = FIRST_LINE_SECONDS;

    SideProcess(CompareOptions options, List<String> words) throws IOException {
        this.words = words;
        List<String> command = new ArrayList<>(List.of(CompareOptions.ROOT + "/scripts/peers/start", options.cpus));
        command.addAll(words);
        process = new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectError(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(onSignal);
        Thread.ofPlatform().daemon().start(() -> {
            try {
                process.inputReader().lines().map(Optional::of).forEach(lines::add);
            } finally {
                lines.add(Optional.empty());
            }
        });
    }

    /** Runs it to its end, and returns its output. */
    static List<String> output(CompareOptions options, List<String> words) throws IOException, InterruptedException {
        try (SideProcess child = new SideProcess(options, words)) {
            List<String> all = new ArrayList<>();
            for (Optional<String> line = child.next(); line.isPresent(); line = child.next()) {
                all.add(line.get());
            }
            if (child.process.waitFor() != 0) {
                throw child.failure("exited with status " + child.process.exitValue());
            }
            return all;
        }
    }

    String lineThatStarts(String start) throws IOException, InterruptedException {
        for (Optional<String> line = next(); line.isPresent(); line = next()) {
            if (line.get().startsWith(start)) {
                return line.get();
            }
        }
        throw failure("ended early");
    }

    private Optional<String> next() throws IOException, InterruptedException {
        Optional<String> line = lines.poll(patience, TimeUnit.SECONDS);
        if (line == null) {
            throw failure("was silent for " + patience + " s");
        }
        patience = LINE_SECONDS;
        return line;
    }

    private IOException failure(String what) throws IOException {
        return new IOException(
                String.join(" ", words) + " " + what + "\n" + new String(Files.readAllBytes(log), UTF_8));
    }

    @Override
    public void close() throws InterruptedException {
        process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
        end();
        Runtime.getRuntime().removeShutdownHook(onSignal);
    }

    private void end() {
        process.descendants().forEach(ProcessHandle::destroy);
        process.toHandle().destroy();
        log.toFile().delete();
    }
}
