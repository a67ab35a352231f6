package io.jbtl.params;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The parameters that this module's tests declare. */
public final class SampleParams implements ParamGroup {
    enum Flag {
        SEND,
        PUT,
        GET_AM
    }

    private static final Map<Flag, Long> BITS = Map.of(Flag.SEND, 1L, Flag.PUT, 2L, Flag.GET_AM, 4L);

    static final Param<Long> EAGER = family(Param.size("btl_uct_eager_limit", 1, 1, Long.MAX_VALUE));
    static final Param<Long> RNDV = family(Param.size("btl_uct_rndv_eager_limit", 2, 0, Long.MAX_VALUE));
    static final Param<Boolean> RINGS = family(Param.bool("btl_uct_rings", true).automatic("per domain"));
    static final Param<Set<Flag>> FLAGS = family(Param.flags("btl_uct_flags", Flag.class, BITS::get));
    static final Param<NameList> DOMAINS = Param.names("btl_uct_memory_domains", "any");
    static final Param<Integer> CACHE = Param.integer("mpi_team_cache", 4, 0, 100);

    @Override
    public List<Param<?>> params() {
        return List.of(EAGER, RNDV, RINGS, FLAGS, DOMAINS, CACHE);
    }

    private static <T> Param<T> family(Param<T> param) {
        return param.scopedAfter("btl_uct_");
    }

    static Path write(Path file, String text) {
        try {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Params tuned(Path file) {
        return Params.builder().isolated().tune(file).build();
    }
}
