package io.jbtl.btl.nio.plan;

import io.jbtl.conn.device.Device;
import io.jbtl.conn.device.DeviceChoice;
import io.jbtl.conn.transport.ControlTimeouts;
import io.jbtl.params.NameList;
import io.jbtl.params.Param;
import io.jbtl.params.ParamException;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;
import io.jbtl.params.site.SiteParams;
import io.jbtl.params.site.TcpPorts;
import io.jbtl.ring.RingHabits;
import io.jbtl.spi.provider.Limits;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the parameters come to on this machine. Making one opens nothing. Immutable.
 *
 * @param sm null if that module is not used
 * @param tcp likewise
 */
public record NioPlan(@Nullable Sm sm, @Nullable Tcp tcp, int contexts, RingHabits habits, ControlTimeouts timeouts) {
    private static final Duration RETRY = Duration.ofMillis(20);
    /** The rings that one rank reads take at most this much when all local peers are in use, unless they are of the least size. */
    private static final long RING_BYTES_PER_RANK = 8 << 20;

    private static final long LEAST_AUTOMATIC_RING = 8 << 10;

    /** The path of a Unix-domain socket has about 100 bytes, of which the names below the folder take the rest. */
    private static final int LONGEST_FOLDER = 56;

    public record Sm(Path folder, int ringSize, Limits limits) {}

    public record Tcp(List<Device> devices, TcpPorts ports, boolean tls, boolean coalesces, Limits limits) {}

    /** Throws {@link ParamException} if the parameters leave no module. */
    public static NioPlan of(Params params, boolean oneMachine, int localRanks) {
        NameList modules = params.get(NioParams.MODULES);
        List<String> reasons = new ArrayList<>();
        Sm sm = modules.includes("sm") ? planSm(params, localRanks, reasons) : null;
        Tcp tcp = modules.includes("tcp") ? planTcp(params, oneMachine, reasons) : null;
        if (sm == null && tcp == null) {
            reasons.add("btl_nio_modules is '" + modules + "', and the modules are sm and tcp");
            throw new ParamException("nio has no module to use: " + String.join("; ", reasons));
        }
        for (String item : modules.unmatched(List.of("sm", "tcp"))) {
            params.warn("btl_nio_modules: '" + item + "' matches nothing. The modules are sm and tcp");
        }
        if (modules.includes("sm") && sm == null) {
            if (params.explain(NioParams.MODULES).asked() == null) {
                params.warn("nio uses tcp in place of shared memory, which is slower: " + reasons.getFirst());
            }
            // The clamp shows in the settings, so that ranks which differ in this do not count as alike.
            var _ = params.get(NioParams.MODULES.clamp(_ -> NameList.parse("tcp"), reasons.getFirst()));
        } else if (modules.includes("tcp") && tcp == null && !oneMachine) {
            params.warn("nio reaches no other machine: " + reasons.getFirst());
        }
        int contexts = params.get(ownOrUcts(params, NioParams.CONTEXTS, "btl_uct_num_contexts_per_module"));
        int automatic = Math.clamp(
                Runtime.getRuntime().availableProcessors() / Math.max(1, localRanks), 1, NioParams.MOST_CONTEXTS);
        return new NioPlan(
                sm,
                tcp,
                contexts > 0 ? contexts : automatic,
                RingHabits.of(params),
                ControlTimeouts.of(RETRY, params, ownOrUcts(params, NioParams.PEER_TIMEOUT, "btl_uct_peer_timeout")));
    }

    /** Returns uct's parameter where the user has set only that one, since nio carries the TCP of a job on UCX too. */
    @SuppressWarnings("unchecked") // The two have the same type.
    private static <T> Param<T> ownOrUcts(Params params, Param<T> own, String nameInUct) {
        Setting ucts = SiteParams.setByUser(params, nameInUct);
        if (ucts == null || params.explain(own).asked() != null) {
            return own;
        }
        var followed = (Param<T>) ucts.param();
        var _ = params.get(own.withDefault(params.get(followed), "from " + nameInUct));
        return followed;
    }

    /** Returns the folder in which each rank makes its own. */
    public static Path sharedFolder(Params params) {
        String named = params.get(NioParams.SM_FOLDER);
        return Path.of(
                        !named.isEmpty()
                                ? named
                                : Files.isDirectory(Path.of("/dev/shm"))
                                        ? "/dev/shm"
                                        : System.getProperty("java.io.tmpdir"))
                .toAbsolutePath();
    }

    private static @Nullable Sm planSm(Params params, int localRanks, List<String> reasons) {
        Path folder = sharedFolder(params);
        long rings = Math.max(1, (long) localRanks * (localRanks - 1));
        long room = folder.toFile().getUsableSpace();
        String fault = !Files.isDirectory(folder)
                ? "is missing"
                : !Files.isWritable(folder)
                        ? "is not writable"
                        : folder.toString().getBytes(StandardCharsets.UTF_8).length > LONGEST_FOLDER
                                ? "has a path of over " + LONGEST_FOLDER + " bytes, too long for a socket"
                                : room < 2L * localRanks * LEAST_AUTOMATIC_RING ? "is full" : null;
        if (fault != null) {
            reasons.add("the folder " + folder + " " + fault + ". Mend that, or set btl_nio_sm_folder");
            return null;
        }
        // The whole size of the folder counts, and not its free room, which each rank would find to be different.
        long share = Math.min(RING_BYTES_PER_RANK * localRanks, folder.toFile().getTotalSpace() / 2) / rings;
        long fitting = Long.highestOneBit(Math.max(share, LEAST_AUTOMATIC_RING));
        Param<Long> size = NioParams.SM_RING_SIZE;
        if (fitting < params.get(size) && params.explain(size).asked() == null) {
            size = size.withDefault(fitting, "for " + localRanks + " ranks in " + folder);
        }
        long ring = params.get(size.clamp(Long::highestOneBit, "a ring's size is a power of two"));
        Param<Long> maxSend =
                NioParams.SM_MAX_SEND_SIZE.clamp(bytes -> Math.min(bytes, ring / 4), "a quarter of a ring");
        return new Sm(folder, (int) ring, limits(params, NioParams.SM_EAGER_LIMIT, maxSend));
    }

    private static @Nullable Tcp planTcp(Params params, boolean oneMachine, List<String> reasons) {
        List<Device> all = Device.all();
        List<Device> devices = DeviceChoice.choose(params, all, oneMachine);
        if (devices.isEmpty()) {
            reasons.add("btl_nio_tcp_devices, '" + params.get(DeviceChoice.TCP_DEVICES)
                    + "', admits none of the interfaces that are up, " + all);
            return null;
        }
        return new Tcp(
                devices,
                TcpPorts.of(params),
                params.get(NioParams.TCP_TLS),
                params.get(NioParams.TCP_COALESCE),
                limits(params, NioParams.TCP_EAGER_LIMIT, NioParams.TCP_MAX_SEND_SIZE));
    }

    private static Limits limits(Params params, Param<Long> eagerLimit, Param<Long> maxSendSize) {
        long most = params.get(maxSendSize);
        int eager = Math.toIntExact(params.get(eagerLimit.clamp(bytes -> Math.min(bytes, most), maxSendSize.name())));
        return new Limits(eager, eager, (int) most, (int) Math.max(most, Limits.MIN_CAPACITY));
    }
}
