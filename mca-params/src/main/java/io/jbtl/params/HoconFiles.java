package io.jbtl.params;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import java.io.File;
import java.net.URL;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;

/** Parses one HOCON tuning file and the files that it includes, within limits, and opens nothing but files. */
final class HoconFiles implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
    static final Pattern URL_SCHEME = Pattern.compile("\\s*[a-zA-Z][a-zA-Z0-9+.-]*:.*", Pattern.DOTALL);

    private static final Pattern SUBSTITUTION = Pattern.compile("${", Pattern.LITERAL);
    private static final Pattern BTL_AS_VALUE = Pattern.compile("(?m)^\\h*+btl\\h*+[=:]\\h*+[^{\\s]");
    private static final Pattern BTL_AS_OBJECT = Pattern.compile("(?m)^\\h*+btl(\\.|\\h*+[=:]?\\h*+\\{)");
    private static final Pattern SEPARATOR = Pattern.compile("[=:{][=:{\\s]*+");
    /** A comment, or in group 1 a piece of a key or a value. */
    private static final Pattern WORD = Pattern.compile("(?:#|//).*+|(\"[^\"\\n]*+\"|true|false|null|[^\\s\"#]++)");

    private static final int MOST_WORDS = 50_000;
    private static final int MOST_KEYS = 4096;
    private static final int MOST_EXPANDED = 64 << 20;
    private static final int MOST_FILES = 16;
    private static final int MOST_CHARACTERS = ParamFile.MAX_BYTES;

    private final Source.Kind kind;
    private final Deque<Path> reading = new ArrayDeque<>();
    private long substitutions;
    private long keys;
    private long words;
    private int files;
    private int characters;

    HoconFiles(Source.Kind kind) {
        this.kind = kind;
    }

    Config parse(Path file) {
        Source source = new Source(kind, file.toString(), 0);
        if (++files > MOST_FILES) {
            throw new ParamException(source + ": more than " + MOST_FILES + " includes; does a file include itself?");
        }
        String text = ParamFile.text(file, source);
        characters += text.length();
        if (characters > MOST_CHARACTERS) {
            throw new ParamException(source + " is too large: a file with its includes may have at most 1 MiB");
        }
        // The library's time grows with the square of the number of dotted keys.
        keys += SEPARATOR.matcher(text).results().count();
        if (keys > MOST_KEYS) {
            throw new ParamException(source + " is too large: HOCON may have at most " + MOST_KEYS
                    + " keys; write it as a .properties file");
        }
        // It also grows with the square of the words in a value.
        words += WORD.matcher(text).results().filter(word -> word.start(1) >= 0).count();
        if (words > MOST_WORDS) {
            throw new ParamException(
                    source + " is too large: HOCON may have at most " + MOST_WORDS + " words outside its comments");
        }
        // Three substitutions can triple a value, and the library would follow sixty of them to gigabytes.
        substitutions += SUBSTITUTION.matcher(text).results().count();
        if (characters * Math.pow(3, substitutions / 3.0) > MOST_EXPANDED) {
            throw new ParamException(source + ": " + substitutions
                    + " substitutions are too many for a file of this size; write the values out");
        }
        if (BTL_AS_VALUE.matcher(text).find() && BTL_AS_OBJECT.matcher(text).find()) {
            throw new ParamException(source + ": btl has both a value and nested keys, and HOCON would drop one of"
                    + " them; nest the others under btl_uct or btl_base");
        }
        reading.push(file);
        try {
            return ConfigFactory.parseString(
                    text,
                    ConfigParseOptions.defaults()
                            .setSyntax(ConfigSyntax.CONF)
                            .setOriginDescription(file.toString())
                            .setIncluder(this));
        } finally {
            reading.pop();
        }
    }

    @Override
    public ConfigObject include(ConfigIncludeContext context, String what) {
        if (URL_SCHEME.matcher(what).matches()) {
            throw refused(what);
        }
        try {
            return parse(reading.element().resolveSibling(what)).root();
        } catch (InvalidPathException e) {
            throw refused(what);
        }
    }

    @Override
    public ConfigObject includeFile(ConfigIncludeContext context, File what) {
        return include(context, what.getPath());
    }

    @Override
    public ConfigObject includeURL(ConfigIncludeContext context, URL what) {
        throw refused(what.toString());
    }

    @Override
    public ConfigObject includeResources(ConfigIncludeContext context, String what) {
        throw refused("classpath " + what);
    }

    private ParamException refused(String what) {
        return new ParamException(new Source(kind, reading.element().toString(), 0) + ": cannot include "
                + Text.quoted(what) + "; a tuning file may include only files, and never opens a URL");
    }

    @Override
    public ConfigIncluder withFallback(ConfigIncluder fallback) {
        return this;
    }
}
