package io.jbtl.bench.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The command line of scripts/compare. A bad one throws IllegalArgumentException. */
final class CompareOptions {
    static final Path ROOT = Path.of(System.getProperty("jbtl.root"));

    static final String HELP = """
            Usage: scripts/compare [OPTION...] [ROW...]
            Measures jbtl beside its peers, and prints a Markdown table. A ROW is a name from --list, or its
            beginning up to a hyphen, such as btl. With none, all run.

              --list            names the rows
              --pairs N         turns for each side (default 101; 31 at each size of a sweep; 7 for whole launches)
              --turn SECONDS    the length of a turn (default 0.012)
              --warm-up SECONDS how long a JVM runs first, times the ranks on its core (default 2.5)
              --size BYTES      this size, in place of the row's; may be repeated
              --program PATH MAIN  times a program of yours in package mpi, on two ranks, beside MPJ Express
              --cpus A,B        the two cores (default: the first two of this process)
              --plots FOLDER    where the sweeps' plots go (default target/compare)
              --mca NAME VALUE  a parameter for jbtl's benchmarks, and -JOPTION one for their JVMs
            """;

    final List<String> rows = new ArrayList<>();
    final List<Integer> sizes = new ArrayList<>();
    final List<String> forJbtl = new ArrayList<>();
    List<String> program = List.of();
    boolean help;
    boolean list;
    int pairs;
    double turnSeconds = 0.012;
    double warmUpSeconds = 2.5;
    String cpus = "";
    Path plots = ROOT.resolve("target/compare");

    CompareOptions(String[] args) throws IOException {
        Deque<String> words = new ArrayDeque<>(List.of(args));
        while (!words.isEmpty()) {
            String word = words.pop();
            switch (word) {
                case "-h", "--help" -> help = true;
                case "--list" -> list = true;
                case "--pairs" -> pairs = Integer.parseInt(value(word, words, "[1-9]\\d{0,3}"));
                case "--size" -> sizes.add(Integer.parseInt(value(word, words, "\\d{1,8}")));
                case "--turn" -> turnSeconds = Double.parseDouble(value(word, words, "\\d(\\.\\d+)?"));
                case "--warm-up" -> warmUpSeconds = Double.parseDouble(value(word, words, "\\d{1,3}(\\.\\d+)?"));
                case "--cpus" -> cpus = value(word, words, "(\\d+),(?!\\1$)\\d+");
                case "--program" -> program = List.of(value(word, words, ".+"), value(word, words, ".+"));
                case "--plots" -> plots = Path.of(value(word, words, ".+"));
                case "--mca" -> forJbtl.addAll(List.of(word, value(word, words, "\\w+"), value(word, words, ".*")));
                default -> (word.startsWith("-J") ? forJbtl : rows).add(word);
            }
        }
        if (cpus.isEmpty() && !help && !list) {
            cpus = firstTwoCores();
        }
    }

    private static String value(String option, Deque<String> words, String pattern) {
        if (words.isEmpty() || !words.peek().matches(pattern)) {
            throw new IllegalArgumentException(
                    option + (words.isEmpty() ? " needs a value" : " cannot take '" + words.peek() + "'"));
        }
        return words.pop();
    }

    /** Two threads of one core would measure that core's sharing. */
    private static String firstTwoCores() throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        List<Integer> allowed = cpuList(status.replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1"));
        int first = allowed.getFirst();
        Path siblings = Path.of("/sys/devices/system/cpu/cpu" + first + "/topology/thread_siblings_list");
        allowed.removeAll(Files.exists(siblings) ? cpuList(Files.readString(siblings)) : List.of(first));
        if (allowed.isEmpty()) {
            throw new IllegalArgumentException("a comparison needs two cores; --cpus names two threads of one");
        }
        return first + "," + allowed.getFirst();
    }

    private static List<Integer> cpuList(String text) {
        List<Integer> cpus = new ArrayList<>();
        for (String range : text.strip().split(",", 0)) {
            String[] ends = range.split("-", 0);
            for (int cpu = Integer.parseInt(ends[0]); cpu <= Integer.parseInt(ends[ends.length - 1]); cpu++) {
                cpus.add(cpu);
            }
        }
        return cpus;
    }
}
