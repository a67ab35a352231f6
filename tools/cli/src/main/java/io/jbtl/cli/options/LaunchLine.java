package io.jbtl.cli.options;

import io.jbtl.cli.UsageException;
import io.jbtl.params.Param;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The words of one {@code jbtl run} or {@code jbtl rank}, sorted into options, the program and its arguments. */
public final class LaunchLine {
    /** One option, in the order of the line. */
    public record Given(LaunchOption option, String name, List<String> values) {}

    /** A file of arguments may name itself. */
    private static final int MOST_ARGUMENT_FILES = 64;

    private final String command;
    private final Deque<String> rest;
    private final List<Given> given = new ArrayList<>();
    private final List<LaunchLine> programs = new ArrayList<>();
    private @Nullable String main;
    private int argumentFiles;

    private LaunchLine(String command, List<String> words) {
        this.command = command;
        this.rest = new ArrayDeque<>(words);
    }

    /** Reads the words that follow {@code command}, which is {@code run} or {@code rank}. Returns the line of the first program. */
    public static LaunchLine parse(String command, List<String> words) {
        LaunchLine first = parseOne(command, words);
        String colon = first.last(LaunchOption.COLON);
        if (colon != null) {
            first = parseOne(
                    command,
                    words.stream().map(word -> word.equals(colon) ? ":" : word).toList());
        }
        for (LaunchLine line = first; line != null; line = line.cutOffNextProgram()) {
            first.programs.add(line);
        }
        if (first.programs.size() > 1) {
            first.shareOptions();
        } else if (!first.isRun() && first.has(LaunchOption.RANKS)) {
            throw first.ofWholeJob("-n");
        }
        return first;
    }

    private static LaunchLine parseOne(String command, List<String> words) {
        var line = new LaunchLine(command, words);
        // Whatever follows the program belongs to the program.
        while (line.main == null && !line.rest.isEmpty() && !line.asksForHelp()) {
            line.take(line.rest.pop());
        }
        return line;
    }

    /** Ends this program's arguments at the first colon that a number of ranks follows, and returns the line after that. */
    private @Nullable LaunchLine cutOffNextProgram() {
        List<String> words = arguments();
        for (int at = 0; at < words.size(); at++) {
            List<String> after = words.subList(at + 1, words.size());
            if (words.get(at).equals(":") && countsRanks(after)) {
                rest.clear();
                rest.addAll(words.subList(0, at));
                return parseOne(command, after);
            }
        }
        return null;
    }

    /** Returns whether the options at the start of these words have a number of ranks among them. */
    private boolean countsRanks(List<String> words) {
        var trial = new LaunchLine("run", words);
        while (trial.main == null
                && !trial.has(LaunchOption.RANKS)
                && String.valueOf(trial.rest.peek()).startsWith("-")) {
            try {
                trial.take(trial.rest.pop());
            } catch (UsageException unknown) {
                // If a count follows, it is a mistake, which the real parse reports.
            }
        }
        return String.valueOf(trial.last(LaunchOption.RANKS)).matches("\\d+");
    }

    /** Gives every program the options of the whole job, and the first one's class path and variables before its own. */
    private void shareOptions() {
        List<Given> ofJob = programs.stream()
                .flatMap(line -> line.given.stream())
                .filter(each -> !each.option().isOfProgram())
                .toList();
        List<Given> inherited = given.stream()
                .filter(each -> each.option() == LaunchOption.CLASS_PATH || each.option() == LaunchOption.EXPORT)
                .toList();
        for (LaunchLine line : programs) {
            line.given.removeIf(each -> !each.option().isOfProgram());
            line.given.addAll(0, line.equals(this) ? List.of() : inherited);
            line.given.addAll(0, ofJob);
        }
    }

    /** Returns a line for each program of the job, this one first. */
    public List<LaunchLine> programs() {
        return programs;
    }

    private void take(String word) {
        if (word.equals("--")) {
            main = rest.poll();
        } else if (word.startsWith("-")) {
            takeOption(word);
        } else if (word.startsWith("@")) {
            if (++argumentFiles > MOST_ARGUMENT_FILES) {
                throw usage("the line names over " + MOST_ARGUMENT_FILES + " files of arguments. Does " + word
                        + " name itself?");
            }
            ArgumentFile.read(Path.of(word.substring(1))).reversed().forEach(rest::push);
        } else if (rest.isEmpty() || !(word.equals("java") || word.endsWith("/bin/java"))) {
            main = word;
        }
    }

    private void takeOption(String word) {
        int equals = word.indexOf('=');
        String name = equals < 0 ? word : word.substring(0, equals);
        LaunchOption option = LaunchOption.named(name);
        if (option != null) {
            add(option, name, equals < 0 ? null : word.substring(equals + 1));
        } else if (word.startsWith("-J")) {
            add(LaunchOption.JVM, "-J", word.substring(2));
        } else if (name.equals("-Djava.class.path") && equals >= 0) {
            add(LaunchOption.CLASS_PATH, "-cp", word.substring(equals + 1));
        } else if (JvmOptionSyntax.takesNextWord(word)) {
            add(LaunchOption.JVM, "-J", word + "=" + value(word, "a value"));
        } else if (JvmOptionSyntax.isWhole(word)) {
            add(LaunchOption.JVM, "-J", word);
        } else if (word.startsWith("-n") && Character.isDigit(word.charAt(word.length() - 1))) {
            add(LaunchOption.RANKS, "-n", word.substring(word.startsWith("-np") ? 3 : 2));
        } else {
            throw usage("there is no option '" + name + "'."
                    + NearestOption.to(word, isRun())
                            .map(near -> " The nearest is " + near + ".")
                            .orElse(""));
        }
    }

    private void add(LaunchOption option, String name, @Nullable String attached) {
        if (option.isOfJob() && option != LaunchOption.RANKS && !isRun()) {
            throw ofWholeJob(name);
        }
        if (attached != null && option.arity() == 0) {
            if (attached.equalsIgnoreCase("false")) {
                return;
            } else if (!attached.equalsIgnoreCase("true")) {
                throw usage(name + " takes no value, but has '" + attached + "'.");
            }
        } else if (attached != null) {
            rest.push(attached);
        }
        List<String> values = switch (option.arity()) {
            case 0 -> List.of();
            case 1 -> List.of(value(name, option.label()));
            default -> pair(name);
        };
        given.add(new Given(option, name, values));
        if (option == LaunchOption.JAR || option == LaunchOption.CLASS) {
            main = values.getFirst();
        }
    }

    private String value(String option, String label) {
        if (rest.isEmpty()) {
            throw usage(option + " needs " + label + ".");
        }
        return rest.pop();
    }

    /** Takes a value as it stands, even if it is negative, so that its parameter can say what is wrong with it. */
    private List<String> pair(String option) {
        if (rest.size() < 2
                || rest.getFirst().startsWith("-")
                || rest.getFirst().contains("=")) {
            throw usage(option + " takes two words, as in --mca btl_uct_memory_domains posix.");
        }
        return List.of(rest.pop(), rest.pop());
    }

    private UsageException ofWholeJob(String option) {
        return usage(option + " concerns the whole job. Give it to mpirun or srun, or use jbtl run.");
    }

    public UsageException usage(String problem) {
        return new UsageException(problem + "\nSee 'jbtl " + command + " --help'.");
    }

    public boolean isRun() {
        return command.equals("run");
    }

    public boolean asksForHelp() {
        return has(LaunchOption.HELP);
    }

    public List<Given> given() {
        return given;
    }

    public boolean has(LaunchOption option) {
        for (Given each : given) {
            if (each.option() == option) {
                return true;
            }
        }
        return false;
    }

    /** The values of every use of {@code option}, in order. */
    public List<String> all(LaunchOption option) {
        List<String> values = new ArrayList<>();
        for (Given each : given) {
            if (each.option() == option) {
                values.addAll(each.values());
            }
        }
        return values;
    }

    /** The value of the last use of {@code option}. */
    public @Nullable String last(LaunchOption option) {
        List<String> values = all(option);
        return values.isEmpty() ? null : values.getLast();
    }

    /** The value of {@code option} as a whole number, which must lie in the range. */
    public int number(LaunchOption option, String what, int least, int most) {
        String text = last(option);
        if (text == null) {
            throw usage("give " + what + " with " + option.names().getFirst() + " " + option.label() + ".");
        }
        try {
            int number = Integer.parseInt(text.strip());
            if (number >= least && number <= most) {
                return number;
            }
        } catch (NumberFormatException _) {
            // One message serves both faults.
        }
        throw usage(what + " must be from " + least + " to " + most + ", not '" + text + "'.");
    }

    /** Whether any option says how many ranks there are, or names machines, whose slots then do. */
    public boolean countsOrPlacesRanks() {
        return has(LaunchOption.RANKS)
                || has(LaunchOption.PER_NODE)
                || has(LaunchOption.MAP_BY)
                || has(LaunchOption.RANK_FILE)
                || namesMachines();
    }

    boolean namesMachines() {
        for (Given each : given) {
            if (each.option().namesMachines()) {
                return true;
            }
        }
        return false;
    }

    /** The value of {@code -n}. */
    public int ranks() {
        return number(LaunchOption.RANKS, "the number of ranks", 1, Placement.MAX_RANKS);
    }

    /** The value of {@code option} as a time, or null if it is not given. */
    public @Nullable Duration time(LaunchOption option) {
        String text = last(option);
        try {
            return text == null
                    ? null
                    : Param.duration(
                                    "time",
                                    Duration.ofSeconds(1),
                                    Duration.ofMillis(1),
                                    Duration.ofDays(365),
                                    ChronoUnit.SECONDS)
                            .type()
                            .parse(text);
        } catch (IllegalArgumentException _) {
            throw usage(option.names().getFirst() + " takes a time such as 4s or 10min, or a number of seconds, not '"
                    + text + "'.");
        }
    }

    public String main() {
        if (main == null || main.isEmpty()) {
            throw usage("give the program, MAIN: a main class, a jar or a .java file.");
        }
        return main;
    }

    public List<String> arguments() {
        return List.copyOf(rest);
    }
}
