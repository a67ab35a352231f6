package io.jbtl.params;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** HOCON files and the application's config, where nested keys mean the same as flat ones. */
final class HoconFormat {
    private HoconFormat() {}

    static List<Assignment> read(Path file, Source source) {
        try {
            Config config = new HoconFiles(source.kind()).parse(file.toAbsolutePath());
            return assignments(config.resolve(), source.kind(), _ -> true);
        } catch (ConfigException e) {
            throw new ParamException("cannot read " + source + " as HOCON: " + e.getMessage(), e);
        } catch (StackOverflowError e) {
            throw new ParamException("cannot read " + source + ": it is nested too deeply", e);
        }
    }

    /** The config that {@code ConfigFactory.load()} would find, less the libraries' and less anything behind a URL. */
    static Config application(Consumer<String> warnings) {
        try {
            String url = System.getProperty("config.url");
            if (url != null && !url.startsWith("file:")) {
                warnings.accept("-Dconfig.url is not opened; load that config and hand it to Params.builder().config");
                return ConfigFactory.empty();
            }
            Config config = ConfigFactory.defaultApplication(
                    ConfigParseOptions.defaults().setIncluder(new OfflineIncluder(warnings, null)));
            // The application may resolve its other keys against sources that we do not know.
            return config.resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true));
        } catch (ConfigException e) {
            throw new ParamException("cannot read the application's config: " + e.getMessage(), e);
        }
    }

    static List<Assignment> assignments(Config config, Source.Kind kind, Predicate<String> wanted) {
        List<Assignment> assignments = new ArrayList<>();
        try {
            new TreeMap<>(config.root()).forEach((key, value) -> {
                if (wanted.test(key)) {
                    flatten(key, value, kind, assignments);
                }
            });
        } catch (ConfigException e) {
            throw new ParamException("cannot read the " + new Source(kind, "", 0) + ": " + e.getMessage(), e);
        }
        // HOCON does not know that two spellings are one name. Of those, too, the last wins.
        assignments.sort(
                Comparator.comparingInt(assignment -> assignment.source().line()));
        return assignments;
    }

    private static void flatten(String name, ConfigValue value, Source.Kind kind, List<Assignment> assignments) {
        if (value instanceof ConfigObject object) {
            new TreeMap<>(object).forEach((key, child) -> flatten(name + "_" + key, child, kind, assignments));
            return;
        }
        ConfigOrigin origin = value.origin();
        Source source = new Source(kind, origin.withLineNumber(-1).description(), Math.max(0, origin.lineNumber()));
        if (origin.filename() != null) {
            source = new Source(kind, origin.filename(), source.line());
        }
        try {
            if (value.valueType() != ConfigValueType.NULL) {
                assignments.add(Assignment.of(name, text(value), source));
            }
        } catch (ConfigException e) {
            throw new ParamException("bad value for " + Text.shown(name) + " (" + source + "): " + e.getMessage(), e);
        }
    }

    private static String text(ConfigValue value) {
        if (value instanceof ConfigList list) {
            return list.isEmpty()
                    ? "none"
                    : list.stream().map(HoconFormat::text).collect(Collectors.joining(","));
        }
        // As a string a number keeps the digits that were typed, so 010 and 8.192 are judged as in other formats.
        return value.valueType() == ConfigValueType.NUMBER
                ? value.atKey("v").getString("v")
                : String.valueOf(value.unwrapped());
    }

    static ParamException misplaced(Source source) {
        return new ParamException(source + ": this looks like HOCON; rename the file so that it ends in .hocon");
    }
}
