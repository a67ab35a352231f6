package io.jbtl.params;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The syntax of Open MPI's {@code mca-params.conf} and of its tune files, which may be mixed. */
final class OpenMpiFormat {
    private static final Pattern ASSIGNMENT = Pattern.compile("([\\w.*-]++)\\s*+[=:](.*)", Pattern.DOTALL);
    private static final Pattern WORD = Pattern.compile("\"[^\"]*+\"|'[^']*+'|\\S++");
    private static final Pattern HOCON = Pattern.compile("[{}].*|\"?[\\w.-]++\"?\\s*+[=:]?\\s*+\\{.*|include\\s.*");
    private static final Set<String> MCA = Set.of("--mca", "-mca");
    private static final Set<String> EXPORT = Set.of("-x", "--x");

    private OpenMpiFormat() {}

    static List<Assignment> parse(String text, Source file) {
        List<Assignment> assignments = new ArrayList<>();
        Source openComment = null;
        int number = 0;
        for (String raw : text.lines().toList()) {
            Source source = file.atLine(++number);
            int start = skipSpaces(raw, 0);
            while (start < raw.length() && (openComment != null || raw.startsWith("/*", start))) {
                int end = raw.indexOf("*/", openComment == null ? start + 2 : start);
                openComment = end < 0 ? Objects.requireNonNullElse(openComment, source) : null;
                start = end < 0 ? raw.length() : skipSpaces(raw, end + 2);
            }
            String line = ParamFile.withoutComment(raw.substring(start)).strip();
            if (line.startsWith("-")) {
                parseOptions(line, source, assignments);
            } else if (!line.isEmpty() && !line.startsWith("//")) {
                assignments.add(parseAssignment(line, source));
            }
        }
        if (openComment != null) {
            throw new ParamException(openComment + ": the comment that starts here has no closing */");
        }
        return assignments;
    }

    private static int skipSpaces(String line, int from) {
        int at = from;
        while (at < line.length() && Character.isWhitespace(line.charAt(at))) {
            at++;
        }
        return at;
    }

    private static Assignment parseAssignment(String line, Source source) {
        if (HOCON.matcher(line).matches()) {
            throw HoconFormat.misplaced(source);
        }
        Matcher match = ASSIGNMENT.matcher(line);
        if (!match.matches()) {
            throw new ParamException(source + ": expected name = value, --mca name value or a # comment, but found "
                    + Text.quoted(line));
        }
        Assignment assignment = Assignment.of(match.group(1), match.group(2), source);
        // A HOCON list or substitution. Another component's value is not ours to judge.
        boolean hocon = assignment.value().startsWith("[") || assignment.value().startsWith("${");
        if (hocon && assignment.name().startsWith("btl_uct_")) {
            throw HoconFormat.misplaced(source);
        }
        return assignment;
    }

    private static void parseOptions(String line, Source source, List<Assignment> assignments) {
        List<String> words =
                WORD.matcher(line).results().map(MatchResult::group).toList();
        int start = 0;
        while (start < words.size()) {
            int end = start + 1;
            while (end < words.size() && !isOption(words.get(end))) {
                end++;
            }
            String option = words.get(start);
            if (MCA.contains(option) && end - start >= 3) {
                // All the words up to the next option, so that "8 KB" and "posix, tcp" are one value.
                String value = String.join(" ", words.subList(start + 2, end));
                assignments.add(Assignment.of(words.get(start + 1), value, source));
            } else if (!EXPORT.contains(option)) {
                throw new ParamException(source + ": expected --mca name value, but found "
                        + Text.quoted(String.join(" ", words.subList(start, end))));
            }
            start = end;
        }
    }

    private static boolean isOption(String word) {
        return MCA.contains(word) || EXPORT.contains(word) || word.startsWith("--");
    }
}
