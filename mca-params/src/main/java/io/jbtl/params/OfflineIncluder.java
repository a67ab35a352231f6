package io.jbtl.params;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import java.net.URL;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Includes for the application's config. It is the application's file, so a URL is passed over, not an error. */
record OfflineIncluder(Consumer<String> warnings, @Nullable ConfigIncluder fallback)
        implements ConfigIncluder, ConfigIncluderURL {
    @Override
    public ConfigObject include(ConfigIncludeContext context, String what) {
        return HoconFiles.URL_SCHEME.matcher(what).matches()
                ? passOver(what)
                : Objects.requireNonNull(fallback).include(context, what);
    }

    @Override
    public ConfigObject includeURL(ConfigIncludeContext context, URL what) {
        return passOver(what.toString());
    }

    private ConfigObject passOver(String url) {
        warnings.accept("the application's config includes " + Text.quoted(url)
                + ", which jbtl does not open; load that config and hand it to Params.builder().config");
        return ConfigFactory.empty().root();
    }

    @Override
    public ConfigIncluder withFallback(ConfigIncluder next) {
        return new OfflineIncluder(warnings, next);
    }
}
