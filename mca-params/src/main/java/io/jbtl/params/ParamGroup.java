package io.jbtl.params;

import java.util.List;

/**
 * A service through which a component declares its parameters, so that their values are checked when the sources are
 * read, and {@code jbtl info} lists them. Any thread may call it; it must not load native code.
 */
public interface ParamGroup {
    /** The parameters; for a family, its global one. */
    List<Param<?>> params();
}
