package io.jbtl.containers;

import io.jbtl.params.Params;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How one rank is started. It inherits neither the test's environment nor this machine's parameter files. Only the
 * callback that it is passed to may use it.
 */
public final class RankSetup {
    final Params.Builder params = Params.builder().isolated();
    final Map<String, String> environment = new HashMap<>();
    final List<String> jvmOptions = new ArrayList<>();
    final List<Path> mounts = new ArrayList<>();

    @Nullable
    Path ucxHome;

    RankSetup() {}

    /** Sets a parameter, as {@code --mca} does. */
    public RankSetup mca(String name, String value) {
        params.mca(name, value);
        return this;
    }

    /** Adds a tuning file of this machine, as {@code --tune} does. */
    public RankSetup tune(Path file) {
        params.tune(file);
        return this;
    }

    /** Uses the UCX under this prefix of this machine. The default is {@code JBTL_UCX_HOME}, else the system's. */
    public RankSetup ucxHome(Path prefix) {
        ucxHome = prefix.toAbsolutePath();
        return this;
    }

    /** Sets an environment variable. */
    public RankSetup env(String name, String value) {
        environment.put(Objects.requireNonNull(name, "name"), Objects.requireNonNull(value, "value"));
        return this;
    }

    /** Adds an option of the {@code java} command. */
    public RankSetup jvmOption(String option) {
        jvmOptions.add(Objects.requireNonNull(option, "option"));
        return this;
    }

    /** Lets the rank read a file or folder of this machine, at its absolute path. */
    public RankSetup mount(Path path) {
        mounts.add(path.toAbsolutePath());
        return this;
    }
}
