package io.jbtl.btl.uct.rma;

import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.params.BtlFlag;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Memory;
import io.jbtl.uct.RawMemory;
import io.jbtl.uct.UctException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Allocates and registers a rank's regions with its domains. Any thread may call it. */
public final class Registrar {
    private static final String PINNING = ". An adapter pins the memory, so see 'ulimit -l'";

    private final Job job;
    private final boolean stripes;
    private final List<RmaDomain> domains;
    private final AtomicBoolean warnedOfShortage = new AtomicBoolean();
    private final AtomicBoolean warnedOfPinning = new AtomicBoolean();
    private final Map<String, SlabAllocator> allocators = new ConcurrentHashMap<>();

    /** The domain whose atomics all holders must use, or null if they use the processor's. */
    private final @Nullable RmaDomain atomicDevice;

    /** The domains whose cards carry some link's messages, or are the rank's first choice. */
    private final Set<String> inUse = ConcurrentHashMap.newKeySet();

    /** The domains come best first. {@code firstCard} is that of the card which the rank prefers. */
    public Registrar(Job job, List<RmaDomain> domains, String firstCard, boolean stripes) {
        this.stripes = stripes;
        inUse.add(firstCard);
        this.job = job;
        this.domains = List.copyOf(domains);
        this.atomicDevice = domains.stream()
                .filter(RmaDomain::insistsOnDeviceAtomics)
                .findFirst()
                .orElse(null);
    }

    /** Notes that peers reach this rank through a domain, so that it must reach every region that they import. */
    public void noteInUse(String domain) {
        inUse.add(domain);
    }

    public RmaDomain domain(String name) {
        return domains.stream()
                .filter(domain -> domain.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Allocates from the best domain that peers can map, since such a domain reaches no other memory. */
    public Optional<Memory> allocate(long size, Arena arena) {
        return domains.stream()
                .filter(domain -> job.localRanks() > 1
                        && domain.hasNativeOperations()
                        && domain.info().canMap())
                .findFirst()
                .flatMap(domain -> allocate(domain, size, arena));
    }

    private Optional<Memory> allocate(RmaDomain domain, long size, Arena arena) {
        SlabAllocator.Chunk chunk;
        try {
            chunk = allocators
                    .computeIfAbsent(domain.name(), _ -> new SlabAllocator(domain))
                    .allocate(size);
        } catch (UctException e) {
            if (!warnedOfShortage.getAndSet(true)) {
                job.warn(e.getMessage() + ". Such regions are in ordinary memory, which peers cannot map");
            }
            return Optional.empty();
        }
        MemorySegment segment = RawMemory.ALL.asSlice(chunk.address(), size).reinterpret(arena, null);
        return Optional.of(register(segment, new Registration.Part(domain, chunk.memory(), chunk)));
    }

    public Memory register(MemorySegment segment) {
        return register(segment, null);
    }

    private Memory register(MemorySegment segment, Registration.@Nullable Part allocation) {
        Registration registration = new Registration(this, segment, allocation);
        try {
            // Pinning takes time on each adapter, so one that is not in use waits for the first operation that needs
            // it.
            for (RmaDomain domain : domains) {
                if (takesRegions(domain) && (!domain.info().isVerbs() || inUse.contains(domain.name()))) {
                    registration.in(domain);
                }
            }
            return registration;
        } catch (UctException e) {
            registration.close();
            throw new BtlException(e.getMessage() + PINNING, e);
        }
    }

    /** A send in place needs a handle too, where the domain has no one-sided operations. */
    private static boolean takesRegions(RmaDomain domain) {
        return (domain.hasNativeOperations() || domain.info().has(MdInfo.Capability.NEED_MEMH))
                && domain.reachesForeignMemory();
    }

    /** Registers a region with a further domain, and returns null if that cannot be done. */
    Registration.@Nullable Part tryAdd(Registration registration, RmaDomain domain) {
        try {
            return takesRegions(domain) ? registration.in(domain) : null;
        } catch (UctException e) {
            if (!warnedOfPinning.getAndSet(true)) {
                job.warn(e.getMessage() + PINNING + ". Such regions do without that adapter");
            }
            return null;
        }
    }

    /** Returns what a peer needs to reach a region: through the cards in use, and through all if it may be striped. */
    byte[] grant(Registration registration) {
        boolean striped = stripes && registration.segment().byteSize() >= StripedLane.LEAST_REGION;
        for (RmaDomain domain : domains) {
            if (striped || inUse.contains(domain.name())) {
                tryAdd(registration, domain);
            }
        }
        return grant(registration.segment(), registration.parts());
    }

    private byte[] grant(MemorySegment segment, List<Registration.Part> parts) {
        List<RegionGrant.Offer> offers = parts.stream()
                .filter(part -> part.domain().hasNativeOperations())
                .map(part -> new RegionGrant.Offer(
                        part.domain().name(),
                        operations(part.domain()),
                        part.memory().packedKey()))
                .toList();
        return offers.isEmpty() && atomicDevice == null
                ? new byte[0]
                : new RegionGrant((int) ProcessHandle.current().pid(), segment.address(), atomicDevice == null, offers)
                        .encode();
    }

    @SuppressWarnings("ReferenceEquality") // There is one object for each domain.
    private int operations(RmaDomain domain) {
        boolean atomics = atomicDevice == null ? domain.hasCoherentAtomics() : domain == atomicDevice;
        return (domain.rdma().has(BtlFlag.PUT) ? RegionGrant.PUT : 0)
                | (domain.rdma().has(BtlFlag.GET) ? RegionGrant.GET : 0)
                | (atomics ? RegionGrant.ATOMICS : 0);
    }
}
