package io.jbtl.mpj.internal;

import io.jbtl.params.Param;
import io.jbtl.params.ParamGroup;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/** The parameters of the MPJ device. */
@NullMarked
public final class MpjParams implements ParamGroup {
    public static final Param<Long> EAGER_LIMIT = Param.size("mpj_eager_limit", 128 << 10, 0, 1 << 30)
            .describe(4, "The most bytes of data for which a standard send does not wait for its receive.");

    public static final Param<Long> SEND_BUFFER = Param.size("mpj_send_buffer", 256 << 20, 0, 1L << 40)
            .describe(4, "The most bytes that a rank keeps of such sends. Beyond that they wait too.");

    @Override
    public List<Param<?>> params() {
        return List.of(EAGER_LIMIT, SEND_BUFFER);
    }
}
