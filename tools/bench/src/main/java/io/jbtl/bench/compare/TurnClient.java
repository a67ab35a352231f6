package io.jbtl.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Ranks that block on named pipes between their turns, as io.jbtl.bench.harness.TurnServer describes. */
final class TurnClient implements AutoCloseable {
    private final Path folder = Files.createTempDirectory("jbtl-turns");
    private final List<RandomAccessFile> pipes = new ArrayList<>();
    private final SideProcess child;

    TurnClient(Side side, CompareOptions options) throws IOException, InterruptedException {
        folder.toFile().deleteOnExit();
        for (int rank = 0; rank < side.ranks(); rank++) {
            Path pipe = folder.resolve(String.valueOf(rank));
            if (new ProcessBuilder("mkfifo", pipe.toString())
                            .inheritIO()
                            .start()
                            .waitFor()
                    != 0) {
                throw new IOException("cannot make the pipe " + pipe);
            }
            pipe.toFile().deleteOnExit();
            // Opened for reading too, so that opening does not wait for the rank.
            pipes.add(new RandomAccessFile(pipe.toFile(), "rw"));
        }
        List<String> words = new ArrayList<>(side.words());
        words.add(folder.toString());
        if (side.library().equals(Rows.JBTL)) {
            words.addAll(options.forJbtl);
        }
        child = new SideProcess(options, words);
    }

    /** Gives every rank the order, and returns the answer of rank 0. */
    String ask(String order) throws IOException, InterruptedException {
        for (RandomAccessFile pipe : pipes) {
            pipe.write((order + "\n").getBytes(UTF_8));
        }
        return child.lineThatStarts("turn");
    }

    @Override
    public void close() throws IOException, InterruptedException {
        for (RandomAccessFile pipe : pipes) {
            pipe.close();
        }
        child.close();
        try (Stream<Path> files = Files.list(folder)) {
            files.forEach(file -> file.toFile().delete());
        }
    }
}
