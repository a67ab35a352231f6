package io.jbtl.discovery.inventory;

import io.jbtl.uct.ResourceShortage;
import io.jbtl.uct.UctComponent;
import io.jbtl.uct.UctException;
import io.jbtl.uct.UctIface;
import io.jbtl.uct.UctMd;
import io.jbtl.uct.UctWorker;
import io.jbtl.uct.Ucx;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** This machine, through UCT. It opens each domain and each iface at most once, and a failure hides nothing else. */
public final class LiveResources implements UctResources, AutoCloseable {
    /** The attributes do not depend on the length of the queue, whose memory takes milliseconds to allocate. */
    private static final Map<String, Map<String, String>> QUERY_SETTINGS =
            Map.of("posix", Map.of("MM_FIFO_SIZE", "2"), "sysv", Map.of("MM_FIFO_SIZE", "2"));

    /** Even listing the domains of these components starts a GPU's driver, and jbtl has no use for them. */
    private static final List<String> ACCELERATORS = List.of("cuda_", "gdr_copy", "rocm_", "ze_", "gaudi_");

    private final Map<String, UctComponent> components = new LinkedHashMap<>();
    private final Map<String, MdInfo> domains = new HashMap<>();
    private final Map<String, UctMd> open = new LinkedHashMap<>();
    private final Map<List<String>, TlInfo> queried = new HashMap<>();
    private final List<String> failures = new ArrayList<>();

    private final int localRanks;

    /** {@code localRanks} share this machine. */
    public LiveResources(int localRanks) {
        this.localRanks = localRanks;
        for (UctComponent component : UctComponent.list()) {
            if (ACCELERATORS.stream().anyMatch(component.name()::startsWith)) {
                continue;
            }
            try {
                for (String name : component.mdNames()) {
                    UctComponent first = components.putIfAbsent(name, component);
                    if (first != null) {
                        failures.add(name + " of component " + component + " is hidden by that of " + first);
                    }
                }
            } catch (UctException e) {
                failures.add(String.valueOf(e.getMessage()));
            }
        }
    }

    @Override
    public List<String> domainNames() {
        return List.copyOf(components.keySet());
    }

    @Override
    public MdInfo domain(String name) {
        return domains.computeIfAbsent(name, this::openDomain);
    }

    private MdInfo openDomain(String name) {
        UctComponent component = Objects.requireNonNull(components.get(name));
        try {
            UctMd md = component.openMd(name);
            open.put(name, md);
            return AttributeDecoder.of(md);
        } catch (UctException e) {
            return MdInfo.failed(name, component.name(), String.valueOf(e.getMessage()));
        }
    }

    @Override
    public TlInfo query(String domain, TlInfo tl) {
        return queried.computeIfAbsent(key(domain, tl), _ -> {
            try (UctWorker worker = new UctWorker()) {
                UctIface iface = UctIface.open(
                        worker,
                        handle(domain),
                        tl.name(),
                        tl.device(),
                        QUERY_SETTINGS.getOrDefault(tl.name(), Map.of()),
                        null);
                return new TlInfo(tl.name(), tl.device(), tl.type(), AttributeDecoder.of(iface.attr()), null);
            } catch (UctException e) {
                return new TlInfo(tl.name(), tl.device(), tl.type(), null, e.getMessage());
            }
        });
    }

    @Override
    public SharedMemoryRoom sharedMemory() {
        File folder = ResourceShortage.sharedMemoryFolder();
        return localRanks == 1 || folder.getTotalSpace() == 0 || !open.containsKey("posix")
                ? SharedMemoryRoom.AMPLE
                : new SharedMemoryRoom(
                        folder.getPath(),
                        folder.getUsableSpace(),
                        localRanks,
                        handle("posix").queueBytes());
    }

    private static List<String> key(String domain, TlInfo tl) {
        return List.of(domain, tl.name(), tl.device());
    }

    public UctMd handle(String name) {
        UctMd md = open.get(name);
        if (md == null) {
            throw new IllegalArgumentException("memory domain " + name + " is not open; these are: " + open.keySet());
        }
        return md;
    }

    /** What has been asked for so far. */
    public Inventory inventory() {
        List<MdInfo> found = domainNames().stream()
                .filter(domains::containsKey)
                .map(this::domain)
                .map(md -> md.withTransports(md.transports().stream()
                        .map(tl -> queried.getOrDefault(key(md.name(), tl), tl))
                        .toList()))
                .toList();
        return new Inventory(Ucx.version().orElse("unknown"), found, failures);
    }

    public void closeAllBut(Set<String> names) {
        for (String name : List.copyOf(open.keySet()).reversed()) {
            if (!names.contains(name)) {
                Objects.requireNonNull(open.remove(name)).close();
            }
        }
    }

    @Override
    public void close() {
        closeAllBut(Set.of());
    }
}
