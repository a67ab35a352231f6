package io.jbtl.btl.uct;

import io.jbtl.btl.uct.control.StandingIfaces;
import io.jbtl.btl.uct.control.UctControl;
import io.jbtl.btl.uct.modex.Card;
import io.jbtl.btl.uct.modex.UctModexEntry;
import io.jbtl.btl.uct.progress.ContextWorker;
import io.jbtl.btl.uct.rma.Registrar;
import io.jbtl.btl.uct.rma.RmaDomain;
import io.jbtl.conn.ControlDispatcher;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.discovery.Discovery;
import io.jbtl.discovery.inventory.Placement;
import io.jbtl.discovery.plan.CardPlan;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.params.Params;
import io.jbtl.ring.RingHabits;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import io.jbtl.uct.ThreadAffinity;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The init phase: builds a module for each data domain of the plan, and the control plane that they share. */
final class UctProvider implements Provider {
    private final Discovery discovery;
    private final Params params;
    private final Job job;
    private final int contexts;
    private final List<UctModule> modules = new ArrayList<>();
    private @Nullable ProviderState shared;
    private @Nullable ControlDispatcher dispatcher;
    private @Nullable Registrar registrar;

    UctProvider(Discovery discovery, Params params, Job job) {
        this.params = params;
        this.discovery = discovery;
        this.job = job;
        contexts = discovery.plan().options().contexts(Runtime.getRuntime().availableProcessors(), job.localRanks());
    }

    @Override
    public List<BtlModule> init(boolean uniform) {
        Plan plan = discovery.plan();
        // Ranks that are all alike all choose the first transport, and the others would only listen for nobody.
        List<ModulePlan> usable = plan.modules().stream()
                .filter(module -> !module.md().isSelf() && job.size() > 1)
                .toList();
        List<ModulePlan> toOthers = usable.stream()
                .filter(module -> !uniform
                        || module.am().name().equals(usable.getFirst().am().name()))
                // Every user of the machine can reach loopback, so UCX's tcp opens unasked only if nothing else is
                // left.
                .filter(module -> !module.md().isTcp() || plan.options().tcpIsNamed() || usable.size() == 1)
                .toList();
        List<ModulePlan> built = plan.modules().stream()
                .filter(module -> module.md().isSelf()
                        || toOthers.stream().anyMatch(other -> other.name().equals(module.name())))
                .toList();
        UctControl control = UctControl.join(job, params, discovery, toOthers, uniform);
        shared = new ProviderState(
                job,
                discovery,
                control.plane(),
                control.ifaces(),
                control.peers(),
                modexEntry(control.ifaces(), built),
                RingHabits.of(params));
        for (ModulePlan module : built) {
            modules.add(new UctModule(shared, modules.size(), module));
        }
        dispatcher = new ControlDispatcher(control.plane(), contexts, this::modulesMatch);
        Stream<RmaDomain> ofModules = modules.stream().map(module -> RmaDomain.of(module.plan(), module.md()));
        Stream<RmaDomain> ofLanes = plan.lanes().stream()
                .map(lane -> RmaDomain.of(lane, discovery.md(lane.md().name())));
        registrar = new Registrar(
                job,
                Stream.concat(ofModules, ofLanes).toList(),
                firstCard(),
                plan.options().maxLanes() > 1);
        return List.copyOf(modules);
    }

    private String firstCard() {
        List<Card> cards = shared().own().cards();
        return cards.isEmpty() ? "" : cards.getFirst().domain();
    }

    private UctModexEntry modexEntry(StandingIfaces ifaces, List<ModulePlan> built) {
        Plan plan = discovery.plan();
        return new UctModexEntry(
                ifaces.controlAddress(),
                built.stream().map(UctModule::entryOf).toList(),
                plan.lanes().stream()
                        .map(lane -> UctModexEntry.Tl.of(lane.md().name(), lane.transport()))
                        .toList(),
                plan.cards().stream()
                        .filter(card ->
                                built.stream().anyMatch(module -> module.name().equals(card.domain())))
                        .map(card -> new Card(card.domain(), card.device()))
                        .toList());
    }

    @Override
    public int contexts() {
        return contexts;
    }

    @Override
    public byte[] address() {
        return shared().own().encode();
    }

    @Override
    public void start(Modex addresses) {
        UctControl.endJoining(params);
        shared().directory().start(addresses);
        shared().plane().start(dispatcher());
    }

    @Override
    public Worker openWorker(int context, Inbox inbox) {
        return UctBtlComponent.translating(() -> new ContextWorker(
                shared(), modules, registrar(), context, inbox, dispatcher().mailbox(context)));
    }

    @Override
    public Optional<Memory> allocate(long size, Arena arena) {
        return registrar().allocate(size, arena);
    }

    @Override
    public Optional<Memory> register(MemorySegment segment) {
        return Optional.of(registrar().register(segment));
    }

    @Override
    public boolean bindThreadNearCard() {
        List<CardPlan> cards = discovery.plan().cards();
        return !cards.isEmpty()
                && ThreadAffinity.bind(
                        Placement.here(job.rank()).processorsOn(cards.getFirst().numaNode()));
    }

    private boolean modulesMatch(int rank, LinkKey key) {
        List<UctModexEntry.ModuleEntry> theirs =
                shared().directory().entry(rank).modules();
        return key.module() < modules.size()
                && key.peerModule() < theirs.size()
                && theirs.get(key.peerModule())
                        .am()
                        .name()
                        .equals(modules.get(key.module()).plan().am().name());
    }

    private Registrar registrar() {
        return Objects.requireNonNull(registrar, "init comes first");
    }

    private ProviderState shared() {
        return Objects.requireNonNull(shared, "init comes first");
    }

    private ControlDispatcher dispatcher() {
        return Objects.requireNonNull(dispatcher, "init comes first");
    }

    @Override
    public void close() {
        UctControl.endJoining(params);
        // If the plane's thread will not stop, this throws, and the domains under it stay open.
        Optional.ofNullable(shared).ifPresent(open -> open.plane().close());
        discovery.close();
    }
}
