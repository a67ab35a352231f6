package io.jbtl.params;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** HOCON files and the application's config. */
final class HoconFormat {
    private HoconFormat() {}

    static List<Assignment> read(Path file, Source source) {
        throw new ParamException(source + ": HOCON is not read yet");
    }

    static Config application(Consumer<String> warnings) {
        return ConfigFactory.empty();
    }

    static List<Assignment> assignments(Config config, Source.Kind kind, Predicate<String> wanted) {
        return List.of();
    }

    static ParamException misplaced(Source source) {
        return new ParamException(source + ": this looks like HOCON; rename the file so that it ends in .hocon");
    }
}
