package io.jbtl.discovery;

import io.jbtl.discovery.Verdict.Role;
import io.jbtl.discovery.Verdict.Use;
import io.jbtl.params.Params;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One memory domain while it is being planned. It is opened only when a role is tried. */
final class Candidate {
    private final String name;
    private final Hardware hardware;
    private final Params params;
    private final boolean oneMachine;

    private @Nullable TransportChooser chooser;
    private @Nullable ModulePlan module;
    private Plan.@Nullable Lane lane;
    private Plan.@Nullable Connection connection;
    private boolean hasNoMessageTl;
    private String reason = "";
    private String connectionReason = "";

    Candidate(String name, Hardware hardware, Params params, boolean oneMachine) {
        this.name = name;
        this.hardware = hardware;
        this.params = params;
        this.oneMachine = oneMachine;
    }

    String name() {
        return name;
    }

    MdInfo md() {
        return hardware.domain(name);
    }

    @Nullable
    ModulePlan module() {
        return module;
    }

    Plan.@Nullable Lane lane() {
        return lane;
    }

    /** Whether it is a lane by nature, and not because the user took send away. */
    boolean isRdmaOnly() {
        return lane != null && hasNoMessageTl;
    }

    boolean needsConnection() {
        return (module != null && module.needsConnection())
                || (lane != null && lane.transport().connectsToEndpoint());
    }

    void reject(String why) {
        module = null;
        lane = null;
        reason = why;
    }

    /** Makes it a module or a lane, or records why it is neither. */
    void tryData() {
        tryData(false);
    }

    /** Makes it a module that leaves put and get to the named lanes, or changes nothing. */
    boolean tryCarrier(String lanes) {
        String before = reason;
        tryData(true);
        if (module == null) {
            reject(before);
            return false;
        }
        reason = "added to carry messages for " + lanes + ", which has none; its own native put and get are masked";
        return true;
    }

    private void tryData(boolean carrier) {
        String unusable = unusable();
        if (unusable != null) {
            reject(unusable);
            return;
        }
        Transport am = chooser().forData(TransportChooser::carriesMessages).orElse(null);
        Transport oneSided = chooser().forData(TransportChooser::isOneSided).orElse(null);
        if (am == null && oneSided == null) {
            reject("no TL is left" + chooser().rejections());
            return;
        }
        hasNoMessageTl = am == null;
        DomainTuner tuner = new DomainTuner(params, md(), am, oneSided, carrier);
        if (am != null && tuner.sends()) {
            module = tuner.module(am);
            reason = md().isSelf() ? "a rank reaches itself through it" : "carries messages on " + am.name();
        } else if (oneSided != null && tuner.hasNativeOperations()) {
            lane = tuner.lane(oneSided);
            reason = "serves one-sided operations beside another domain's messages, as "
                    + (am == null ? "it has no TL with active messages" : "send is not in " + tuner.citeFlags());
        } else {
            reject("nothing that it can do is in " + tuner.citeFlags());
        }
    }

    Plan.@Nullable Connection tryConnection() {
        String unusable = unusable();
        Transport transport = unusable == null ? chooser().forConnection().orElse(null) : null;
        if (transport != null) {
            connection = new Plan.Connection(md(), transport);
        } else {
            connectionReason = unusable != null
                    ? unusable
                    : "no TL has active messages and connects to an iface"
                            + chooser().rejections();
        }
        return connection;
    }

    String connectionReason() {
        return connectionReason;
    }

    private @Nullable String unusable() {
        MdInfo md = md();
        if (md.failure() != null) {
            return "it failed to open: " + md.failure();
        } else if (md.transports().isEmpty()) {
            return "it has no TL";
        }
        boolean gpu = !md.has(MdInfo.Capability.HOST_MEMORY) || md.hasDevice(TlInfo.DeviceType.ACCELERATOR);
        return gpu ? "it serves an accelerator's memory, and jbtl moves host memory" : null;
    }

    private TransportChooser chooser() {
        if (chooser == null) {
            chooser = new TransportChooser(hardware, params, md(), oneMachine);
        }
        return chooser;
    }

    /** Unless {@code withTransports}, a domain that no role was tried on stays closed, and lists no TLs. */
    Verdict verdict(boolean withTransports) {
        Role role = module != null ? Role.DATA : lane != null ? Role.RDMA_ONLY : Role.UNUSED;
        String why = reason;
        if (connection != null) {
            role = role == Role.UNUSED ? Role.CONNECTION_ONLY : role;
            why = role == Role.CONNECTION_ONLY
                    ? "wires up connect-to-endpoint TLs; it carries no data: " + why
                    : why + "; also wires up connect-to-endpoint TLs";
        }
        List<TlInfo> listed = withTransports || chooser != null ? md().transports() : List.of();
        return new Verdict(name, role, why, listed.stream().map(this::verdict).toList());
    }

    private Verdict.Tl verdict(TlInfo tl) {
        List<Use> uses = new ArrayList<>();
        if (module != null && covers(module.am(), tl)) {
            uses.add(Use.AM);
        }
        if ((module != null && covers(module.rdma().transport(), tl))
                || (lane != null && covers(lane.transport(), tl))) {
            uses.add(Use.RDMA);
        }
        if (connection != null && covers(connection.transport(), tl)) {
            uses.add(Use.CONNECTION);
        }
        String why = "";
        if (uses.isEmpty()) {
            String fallback = module == null && lane == null ? "its domain carries no data" : "another TL is preferred";
            why = chooser == null ? fallback : chooser.rejection(tl).orElse(fallback);
        }
        return new Verdict.Tl(tl.name(), tl.device(), List.copyOf(uses), why);
    }

    private static boolean covers(@Nullable Transport transport, TlInfo tl) {
        return transport != null
                && transport.name().equals(tl.name())
                && transport.devices().stream().anyMatch(device -> device.name().equals(tl.device()));
    }
}
