package io.jbtl.cli.info;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.cli.RootCommand;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of {@code jbtl info} in this JVM. */
record InfoRun(int status, String out, String err) {
    static final Path ROOT = Path.of(System.getProperty("jbtl.root"));
    static final Path INVENTORY = ROOT.resolve("examples/tuning/irdma-node.json");
    static final Path TUNING = ROOT.resolve("examples/tuning/cluster.properties");

    static InfoRun run(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = RootCommand.create()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(Stream.of("info"), Stream.of(args).map(String::valueOf))
                        .toArray(String[]::new));
        return new InfoRun(status, out.toString(), err.toString());
    }

    /** For the example's node, so that no UCX is needed. */
    static InfoRun ofExample(Object... args) {
        return run(Stream.concat(Stream.of("--inventory", INVENTORY), Stream.of(args))
                .toArray());
    }

    Map<String, String> values() {
        assertThat(status).as(err).isZero();
        return out.lines().map(line -> line.split("=", 2)).collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }
}
