package io.jbtl.params;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Java's format. {@link Properties} reads each logical line; this class finds the lines, to know their numbers. */
final class PropertiesFormat {
    private PropertiesFormat() {}

    static List<Assignment> parse(String text, Source file) {
        List<Assignment> assignments = new ArrayList<>();
        List<String> lines = text.lines().toList();
        int next = 0;
        while (next < lines.size()) {
            int first = next++;
            String start = lines.get(first).stripLeading();
            if (start.isEmpty() || start.startsWith("#") || start.startsWith("!")) {
                continue;
            }
            while (next < lines.size() && continues(lines.get(next - 1))) {
                next++;
            }
            Source source = file.atLine(first + 1);
            Properties entry = load(String.join("\n", lines.subList(first, next)), source);
            for (String name : entry.stringPropertyNames()) {
                String value = ParamFile.withoutComment(entry.getProperty(name, ""));
                checkSyntax(name, value, source);
                assignments.add(Assignment.of(name, value, source));
            }
        }
        return assignments;
    }

    private static boolean continues(String line) {
        int backslashes = 0;
        while (backslashes < line.length() && line.charAt(line.length() - 1 - backslashes) == '\\') {
            backslashes++;
        }
        return backslashes % 2 == 1;
    }

    private static Properties load(String line, Source source) {
        Properties entry = new Properties();
        try {
            entry.load(new StringReader(line));
        } catch (IOException | IllegalArgumentException e) {
            throw new ParamException(source + ": cannot read " + Text.quoted(line) + ": " + e.getMessage(), e);
        }
        return entry;
    }

    /** Every line is valid in this format, so a file in another one would otherwise be passed over in silence. */
    private static void checkSyntax(String name, String value, Source source) {
        if (name.equals("--mca") || name.equals("-mca")) {
            throw new ParamException(source + ": --mca is Open MPI's syntax; rename the file so that it ends in .conf");
        }
        if (name.contains("{") || value.startsWith("{")) {
            throw HoconFormat.misplaced(source);
        }
        if (name.startsWith("[")) {
            throw new ParamException(source + ": a properties file has no sections; write each name in full");
        }
        if (name.equals("export") || value.startsWith("uct ")) {
            throw new ParamException(source + ": expected name = value, with no space in the name");
        }
    }
}
