package io.jbtl.discovery.plan;

import static io.jbtl.discovery.inventory.IfaceInfo.Capability.ATOMIC_CPU;
import static io.jbtl.discovery.inventory.IfaceInfo.Capability.CONNECT_TO_EP;
import static io.jbtl.discovery.inventory.IfaceInfo.Capability.CONNECT_TO_IFACE;
import static io.jbtl.discovery.inventory.MdInfo.Capability.ALLOC;
import static io.jbtl.discovery.inventory.MdInfo.Capability.HOST_MEMORY;
import static io.jbtl.discovery.inventory.MdInfo.Capability.REG;
import static io.jbtl.discovery.inventory.MdInfo.Capability.RKEY_PTR;
import static io.jbtl.discovery.inventory.TlInfo.DeviceType.INTRA_NODE;
import static io.jbtl.discovery.inventory.TlInfo.DeviceType.NETWORK;
import static io.jbtl.discovery.params.AtomicFlag.ADD;
import static io.jbtl.discovery.params.AtomicFlag.AND;
import static io.jbtl.discovery.params.AtomicFlag.COMPARE_AND_SWAP;
import static io.jbtl.discovery.params.AtomicFlag.OR;
import static io.jbtl.discovery.params.AtomicFlag.SWAP;
import static io.jbtl.discovery.params.AtomicFlag.XOR;

import io.jbtl.discovery.inventory.IfaceInfo;
import io.jbtl.discovery.inventory.IfaceInfo.Atomics;
import io.jbtl.discovery.inventory.IfaceInfo.Sizes;
import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.params.Params;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Inventories for the planner. The cards are made up in the shape of UCT's verbs TLs, and were not recorded. */
final class SampleInventories {
    static final long UNLIMITED = Long.MAX_VALUE;

    private static final Atomics ALL =
            new Atomics(Set.of(ADD, AND, OR, XOR), Set.of(ADD, AND, OR, XOR, SWAP, COMPARE_AND_SWAP));
    private static final Atomics VERBS = new Atomics(Set.of(ADD), Set.of(ADD, COMPARE_AND_SWAP));
    private static final Sizes RDMA = new Sizes(0, 8256, 1 << 30);
    private static final Sizes COPY = new Sizes(0, UNLIMITED, 0);
    private static final Sizes ZCOPY = new Sizes(0, 0, UNLIMITED);

    static final IfaceInfo RC =
            iface(new Sizes(123, 8255, 8255), RDMA, RDMA, Atomics.NONE, VERBS, 100_000, CONNECT_TO_EP);
    static final IfaceInfo DC = iface(new Sizes(2046, 8254, 8254), RDMA, RDMA, ALL, ALL, 100_000, CONNECT_TO_IFACE);
    static final IfaceInfo UD = messagesOnly(new Sizes(116, 1016, 1016), Sizes.NONE, 100_000);

    private SampleInventories() {}

    /** self, tcp on three devices, sysv, posix and cma, and then the others. */
    static Inventory with(MdInfo... others) {
        IfaceInfo shared = iface(new Sizes(100, 8256, 0), COPY, COPY, ALL, ALL, 99_000, CONNECT_TO_IFACE, ATOMIC_CPU);
        IfaceInfo copies = iface(Sizes.NONE, ZCOPY, ZCOPY, Atomics.NONE, Atomics.NONE, 90_000, CONNECT_TO_IFACE);
        Stream<MdInfo> usual = Stream.of(
                md(
                        "self",
                        "self",
                        Set.of(HOST_MEMORY),
                        new TlInfo("self", "memory", TlInfo.DeviceType.SELF, shared, null)),
                md("tcp", "tcp", Set.of(HOST_MEMORY), tcp("lo", 99_000), tcp("eth0", 1000), tcp("eth1", 10_000)),
                md("sysv", "sysv", Set.of(HOST_MEMORY, ALLOC, RKEY_PTR), local("sysv", shared)),
                md("posix", "posix", Set.of(HOST_MEMORY, ALLOC, RKEY_PTR), local("posix", shared)),
                md("cma", "cma", Set.of(HOST_MEMORY), local("cma", copies)));
        return new Inventory("1.22.0", Stream.concat(usual, Stream.of(others)).toList(), List.of());
    }

    static MdInfo mlx5(String name) {
        return card(name, port("rc_verbs", name, RC), port("ud_verbs", name, UD), port("dc_mlx5", name, DC));
    }

    /** Its UD is listed, and does not open. */
    static MdInfo irdma() {
        return card(
                "irdma0",
                port("rc_verbs", "irdma0", RC),
                new TlInfo("ud_verbs", "irdma0:1", NETWORK, null, "Invalid parameter"));
    }

    static MdInfo rxe() {
        return card("rxe0", port("rc_verbs", "rxe0", RC), port("ud_verbs", "rxe0", UD));
    }

    static MdInfo cudaIpc() {
        return md("cuda_ipc", "cuda_ipc", Set.of(REG), local("cuda_ipc", DC));
    }

    static MdInfo card(String name, TlInfo... transports) {
        return md(name, "ib", Set.of(HOST_MEMORY, REG), transports);
    }

    static TlInfo port(String tl, String card, IfaceInfo iface) {
        return new TlInfo(tl, card + ":1", NETWORK, iface, null);
    }

    static Params params(String... namesAndValues) {
        Params.Builder builder = Params.builder().isolated();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            builder.set("btl_uct_" + namesAndValues[i], namesAndValues[i + 1]);
        }
        return builder.build();
    }

    private static TlInfo local(String tl, IfaceInfo iface) {
        return new TlInfo(tl, "memory", INTRA_NODE, iface, null);
    }

    private static TlInfo tcp(String device, long megabits) {
        return new TlInfo("tcp", device, NETWORK, messagesOnly(new Sizes(8192, 8192, 65536), ZCOPY, megabits), null);
    }

    private static MdInfo md(String name, String component, Set<MdInfo.Capability> can, TlInfo... transports) {
        return new MdInfo(name, component, can, UNLIMITED, UNLIMITED, 8, List.of(transports), null);
    }

    private static IfaceInfo messagesOnly(Sizes am, Sizes put, long megabits) {
        return iface(am, put, Sizes.NONE, Atomics.NONE, Atomics.NONE, megabits, CONNECT_TO_IFACE, CONNECT_TO_EP);
    }

    private static IfaceInfo iface(
            Sizes am, Sizes put, Sizes get, Atomics narrow, Atomics wide, long megabits, IfaceInfo.Capability... can) {
        return new IfaceInfo(am, put, get, narrow, wide, Set.of(can), 1000, megabits * 125_000, 0);
    }
}
