package io.jbtl.btl.nio;

import io.jbtl.btl.nio.control.NioTransport;
import io.jbtl.btl.nio.control.StreamSlot;
import io.jbtl.btl.nio.link.NioWorker;
import io.jbtl.btl.nio.plan.NioPlan;
import io.jbtl.btl.nio.shm.MappedRegion;
import io.jbtl.btl.nio.shm.SharedFolder;
import io.jbtl.conn.ControlDispatcher;
import io.jbtl.conn.ControlPlane;
import io.jbtl.conn.PeerDirectory;
import io.jbtl.conn.ServiceThread;
import io.jbtl.conn.socket.Sockets;
import io.jbtl.conn.stream.TlsIdentity;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.RandomIds;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The init phase: opens the listeners, and builds the modules and the control plane that they share. */
final class NioProvider implements Provider {

    private record Open(
            NioState state,
            NioTransport transport,
            ControlPlane plane,
            ControlDispatcher dispatcher,
            List<NioModule> modules) {}

    private final NioPlan plan;
    private final Job job;
    private @Nullable Sockets sockets;
    private @Nullable SharedFolder folder;
    private @Nullable Open open;

    NioProvider(NioPlan plan, Job job) {
        this.plan = plan;
        this.job = job;
    }

    @Override
    public List<BtlModule> init(boolean uniform) {
        try {

            var directory = new PeerDirectory<>("nio", NioModexEntry::decode);
            NioPlan.Sm sm = plan.sm();
            // Ranks that are all alike all choose sm, and tcp would only listen for nobody.
            NioPlan.Tcp tcp = uniform && sm != null ? null : plan.tcp();
            TlsIdentity tls = tcp != null && tcp.tls()
                    ? new TlsIdentity(job.rank(), rank -> certificateOf(directory, rank))
                    : null;
            Map<Long, StreamSlot> expected = new ConcurrentHashMap<>();
            Sockets opened = NioTransport.openSockets(job, tls, expected);
            sockets = opened;
            NioModexEntry.Sm ownSm = sm == null ? null : openSm(sm, opened);
            NioModexEntry.Tcp ownTcp = tcp == null ? null : openTcp(tcp, tls, opened);
            var own = new NioModexEntry(RandomIds.next(), opened.contact(), ownSm, ownTcp);
            var state = new NioState(job, plan, own, directory, folder, uniform);
            var transport = new NioTransport(state, opened, expected);
            var plane = new ServiceThread(job, own.token(), transport, plan.timeouts()).joinFirst();
            List<NioModule> modules = new ArrayList<>();
            if (sm != null) {
                modules.add(new NioModule(state, plane, transport, NioModule.SM));
            }
            if (tcp != null) {
                modules.add(new NioModule(state, plane, transport, NioModule.TCP));
            }
            open = new Open(
                    state,
                    transport,
                    plane,
                    new ControlDispatcher(plane, plan.contexts(), this::modulesMatch),
                    modules);
            return List.copyOf(modules);
        } catch (IOException e) {
            throw new BtlException("nio cannot open: " + e + ". See btl_nio_sm_folder and btl_nio_tcp_devices", e);
        }
    }

    private NioModexEntry.Sm openSm(NioPlan.Sm sm, Sockets opened) throws IOException {
        SharedFolder made = SharedFolder.create(sm.folder(), job.id());
        folder = made;
        if (job.size() > 1) {
            opened.listen(SharedFolder.socketIn(made.path()));
        }
        return new NioModexEntry.Sm(made.path(), sm.ringSize(), sm.limits());
    }

    private NioModexEntry.Tcp openTcp(NioPlan.Tcp tcp, @Nullable TlsIdentity tls, Sockets opened) throws IOException {
        if (job.size() > 1) {
            opened.listen(tcp.devices(), tcp.ports());
        }
        return new NioModexEntry.Tcp(tls == null ? new byte[0] : tls.certificate(), tcp.limits());
    }

    private byte[] certificateOf(PeerDirectory<NioModexEntry> directory, int rank) {
        return rank < 0 || rank >= job.size()
                ? new byte[0]
                : directory
                        .find(rank)
                        .map(NioModexEntry::tcp)
                        .map(NioModexEntry.Tcp::certificate)
                        .orElse(new byte[0]);
    }

    private boolean modulesMatch(int rank, LinkKey key) {
        NioState state = open().state();
        NioModexEntry peer = state.directory().entry(rank);
        return key.module() == key.peerModule()
                && (key.module() == NioModule.SM
                        ? folder != null && peer.sm() != null
                        : key.module() == NioModule.TCP && state.sharesTcpWith(peer));
    }

    private Open open() {
        return Objects.requireNonNull(open, "init comes first");
    }

    @Override
    public int contexts() {
        return plan.contexts();
    }

    @Override
    public byte[] address() {
        return open().state().own().encode();
    }

    @Override
    public void start(Modex addresses) {
        open().state().directory().start(addresses);
        open().plane().start(open().dispatcher());
    }

    @Override
    public Worker openWorker(int context, Inbox inbox) {
        try {
            return new NioWorker(
                    open().state(),
                    open().plane(),
                    open().transport(),
                    open().modules(),
                    context,
                    inbox,
                    open().dispatcher().mailbox(context));
        } catch (IOException e) {
            throw new BtlException("nio cannot open a context: " + e, e);
        }
    }

    @Override
    public Optional<Memory> allocate(long size, Arena arena) {
        try {
            // A rank that is alone on its machine has no peer that could map the region.
            boolean shares = job.oneMachine() || job.localRanks() > 1;
            return folder == null || !shares ? Optional.empty() : Optional.of(MappedRegion.create(folder, size, arena));
        } catch (IOException e) {
            job.trace(10, () -> "no shared region of " + size + " bytes: " + e);
            job.warn("a region does not fit in "
                    + Objects.requireNonNull(plan.sm()).folder()
                    + ". Such regions are in ordinary memory, which peers cannot map");
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        if (open != null) {
            open.plane().close();
        } else if (sockets != null) {
            sockets.close();
        }
        if (folder != null) {
            folder.close();
        }
    }
}
