package io.jbtl.bench.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * scripts/compare. It exits with 1 if a row could not run, and with 2 on a bad command line; a missed goal is a result.
 */
final class Compare {
    private static final List<String> NAMES = Stream.concat(
                    Rows.ALL.stream().map(Row::name), ProgramRow.ALL.stream().map(ProgramRow::name))
            .toList();

    public static void main(String[] args) throws InterruptedException {
        try {
            CompareOptions options = new CompareOptions(args);
            if (options.help) {
                System.out.print(CompareOptions.HELP);
            } else if (options.list) {
                NAMES.forEach(System.out::println);
            } else {
                System.exit(run(chosen(options), options) ? 0 : 1);
            }
        } catch (IllegalArgumentException e) {
            say(e.getMessage() + ". See scripts/compare --help.");
            System.exit(2);
        } catch (IOException e) {
            say(String.valueOf(e.getMessage()));
            System.exit(1);
        }
    }

    private static List<String> chosen(CompareOptions options) {
        List<String> chosen = new ArrayList<>();
        for (String word : options.rows) {
            if (!chosen.addAll(NAMES.stream()
                    .filter(name -> (name + "-").startsWith(word + "-"))
                    .toList())) {
                throw new IllegalArgumentException("'" + word + "' is no option, and none of the rows " + NAMES);
            }
        }
        if (!options.program.isEmpty()) {
            chosen.add(ProgramRow.OWN);
        }
        return chosen.isEmpty() ? NAMES : chosen.stream().distinct().toList();
    }

    private static boolean run(List<String> names, CompareOptions options) throws IOException, InterruptedException {
        say("building and installing whatever is missing, which takes minutes the first time");
        List<String> versions = SideProcess.output(options, List.of("version"));
        System.out.printf("%s. CPUs %s of %s.%n%n", String.join(", ", versions), options.cpus, processor());
        if (!options.forJbtl.isEmpty()) {
            System.out.printf("jbtl runs with `%s`.%n%n", String.join(" ", options.forJbtl));
        }
        MarkdownTable.heading();
        List<String> routes = new ArrayList<>();
        boolean allRan = true;
        for (String name : names) {
            try {
                if (name.equals(ProgramRow.OWN)) {
                    ProgramRow.runOwn(options);
                } else if (NAMES.indexOf(name) >= Rows.ALL.size()) {
                    ProgramRow.ALL.get(NAMES.indexOf(name) - Rows.ALL.size()).run(options);
                } else {
                    try (RowRun match = new RowRun(Rows.ALL.get(NAMES.indexOf(name)), options)) {
                        match.run();
                        routes.add(name + " went over " + match.route());
                    }
                }
            } catch (IOException e) {
                allRan = false;
                say(name + " could not run: " + e.getMessage());
            }
        }
        routes.forEach(Compare::say);
        return allRan;
    }

    private static String processor() throws IOException {
        return Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.replaceFirst(".*: ", ""))
                .findFirst()
                .orElse(System.getProperty("os.arch"));
    }

    static void say(String message) {
        System.err.println("compare: " + message);
    }
}
