package io.jbtl.cli.options;

import io.jbtl.cli.UsageException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The words of one {@code jbtl run} or {@code jbtl rank}, sorted into options, the program and its arguments. */
public final class LaunchLine {
    /** One option, in the order of the line. */
    public record Given(LaunchOption option, String name, List<String> values) {}

    private final String command;
    private final Deque<String> rest;
    private final List<Given> given = new ArrayList<>();
    private @Nullable String main;

    private LaunchLine(String command, List<String> words) {
        this.command = command;
        this.rest = new ArrayDeque<>(words);
    }

    /** Reads the words that follow {@code command}, which is {@code run} or {@code rank}. */
    public static LaunchLine parse(String command, List<String> words) {
        var line = new LaunchLine(command, words);
        // Whatever follows the program belongs to the program.
        while (line.main == null && !line.rest.isEmpty() && !line.asksForHelp()) {
            line.take(line.rest.pop());
        }
        return line;
    }

    private void take(String word) {
        if (word.equals("--")) {
            main = rest.poll();
        } else if (word.startsWith("-")) {
            takeOption(word);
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
        if (option.isOfJob() && !isRun()) {
            throw usage(name + " concerns the whole job. Give it to mpirun or srun, or use jbtl run.");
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
        if (option == LaunchOption.JAR) {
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
